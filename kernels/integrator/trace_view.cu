#include "kernels/bvh/traverse.h"
#include "kernels/exec/memory.h"
#include "kernels/integrator/trace_view.h"
#include "kernels/raster/coverage.h"
#include "kernels/raster/launch_tiles.h"

namespace shadekiln {
namespace {

template <bool Cutouts>
struct TracePixel {
  static constexpr int kBlocksPerMultiprocessor = 8;
  BatchView batch;
  HitBuffer hits;

  SK_HD const HitBuffer& hit_buffer() const { return hits; }

  SK_HD void operator()(uint32_t frame_index, const Vec2i& pixel) const {
    const Frame* source = batch.frames + frame_index;
    if (source->same_view_as != frame_index) return;
    SK_NO_UNROLL
    for (int layer = 0; layer < hits.layer_count && source->instance_count > 0; ++layer) {
      const Frame frame = load(source);
      const RayQuery query{frame.rays.through(hits.position(layer, pixel), frame.orthographic)};
      const RayHit hit = nearest_hit(&source->bvh, query, [&](const Candidate& candidate) {
        if (!Cutouts) return true;
        const CameraCoverage coverage(source, candidate.hit.instance, candidate.hit.triangle);
        return !coverage.is_culled(candidate.hit.front) &&
               coverage.covers_sample(hits, layer, pixel);
      });
      if (hit.missed()) continue;
      const uint32_t number = frame.instances[hit.instance].first_triangle + hit.triangle;
      hits.at(frame_index, layer, pixel) =
          Hit::of(number, hit.front, frame.orthographic).at(frame.orthographic ? hit.t : 1 / hit.t);
      hits.touch(frame_index, pixel, pixel);
    }
  }
};

}  // namespace

void trace_view(const Executor& executor, const BatchView& batch, const HitBuffer& hits,
                bool cutouts) {
  if (cutouts)
    launch_tiles(executor, batch.frame_count, hits.layer_count, TracePixel<true>{batch, hits});
  else launch_tiles(executor, batch.frame_count, hits.layer_count, TracePixel<false>{batch, hits});
}

}  // namespace shadekiln
