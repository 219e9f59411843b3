// Builds a texture's mip levels on the device.
#pragma once

#include "kernels/exec/executor.h"
#include "kernels/texture/texture_view.h"

namespace shadekiln {

/// Fills every level from level 0, averaging in linear light.
void build_mip_levels(const Executor& executor, const TextureView& texture);

}  // namespace shadekiln
