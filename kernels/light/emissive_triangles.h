// Finds the triangles on which an emission texture is not all black.
#pragma once

#include "kernels/exec/executor.h"
#include "kernels/geometry/mesh_view.h"
#include "kernels/material/material.h"

namespace shadekiln {

/// The bytes of scratch memory that `find_emissive_triangles` needs.
size_t emissive_search_bytes(const TextureView& texture);

/// Sets a flag for each of the mesh's triangles. It is 0 only where no point reads any light from
/// the texture's finest level. `scratch` must be zero.
void find_emissive_triangles(const Executor& executor, const MeshView& mesh,
                             const TextureBinding& emission, uint8_t* scratch, uint8_t* flags);

}  // namespace shadekiln
