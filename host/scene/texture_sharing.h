// Finds the work that a material's textures can share when they are read.
#pragma once

#include <span>

#include "kernels/material/material.h"

namespace shadekiln {

/// Fills in the material's set, and how each binding gets its texel.
void share_texture_reads(Material& material, std::span<TextureBinding> bindings);

}  // namespace shadekiln
