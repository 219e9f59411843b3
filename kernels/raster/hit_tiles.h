// Passes over the tiles of a hit buffer. Most of a typical image is background, and these keep
// every later pass from reading or clearing it.
#pragma once

#include "kernels/exec/executor.h"
#include "kernels/scene/hit_buffer.h"

namespace shadekiln {

/// Fills in `hits.touched_list` once visibility is done.
void list_touched_tiles(const Executor& executor, const HitBuffer& hits, uint32_t frame_count);

/// Returns the touched tiles, and so the whole buffer, to zero.
void clear_touched_tiles(const Executor& executor, const HitBuffer& hits, uint32_t frame_count);

/// Gives each frame the hits of the one that it has the same view as.
void copy_shared_views(const Executor& executor, const BatchView& batch, const HitBuffer& hits);

/// How many blocks share out a list whose length only the device knows.
inline uint32_t blocks_for_a_list(const Executor& executor) { return executor.on_gpu ? 8192 : 256; }

}  // namespace shadekiln
