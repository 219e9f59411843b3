// The intersection stage: closest-hit traversal of the paths' rays.
#include "kernels/integrator/wavefront/stages.h"
#include "kernels/integrator/wavefront/trace_queue.h"

namespace shadekiln {

namespace {

template <bool Cutouts>
struct IntersectStage {
  using Search = HitSearch<Cutouts>;
  static constexpr int kBlocksPerMultiprocessor = Cutouts ? 20 : 24;
  Wave wave;
  PlanarArray<PathRay> rays;

  [[nodiscard]] SK_HD QueueCounter& counter() const { return wave.counters->rays; }
  SK_HD void begin(const Frame* frame, Search& search) const {
    search.begin(frame, wave.turn == 0, wave.turn == wave.transport.bounces);
  }

  SK_HD void end(uint32_t position, const Search& search) const {
    if (wave.ray_lengths != nullptr) wave.ray_lengths[position] = search.nearest().t;
    if (!search.nearest().missed())
      store(wave.hits + wave.counters->hits.grow(), PathHit::of(search.nearest(), position));
  }
};

}  // namespace

void intersect_stage(const Executor& executor, const Wave& wave, bool cutouts) {
  if (cutouts)
    launch_persistent(executor, TraceQueue<IntersectStage<true>>{{wave, wave.rays}},
                      wave.shares_gpu);
  else
    launch_persistent(executor, TraceQueue<IntersectStage<false>>{{wave, wave.rays}},
                      wave.shares_gpu);
}

}  // namespace shadekiln
