// The rasteriser: fills a hit buffer from a batch's triangles.
#pragma once

#include "kernels/exec/executor.h"
#include "kernels/scene/hit_buffer.h"

namespace shadekiln {

/// Every appearance of one mesh in a batch.
struct MeshDraws {
  MeshView mesh;
  const Draw* const* draws;
  uint32_t draw_count;
  const Frame* frames = nullptr;  ///< Set only if its materials have cut-outs or are single-sided.
};

/// The words of device memory that `rasterize` needs for its own use.
size_t raster_scratch_size(const MeshDraws& mesh_draws);

/// Adds to what `hits` holds.
void rasterize(const Executor& executor, const MeshDraws& mesh_draws, const HitBuffer& hits,
               uint32_t* scratch);

}  // namespace shadekiln
