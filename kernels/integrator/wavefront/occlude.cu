// The occlusion stage: any-hit traversal of the shadow rays.
#include "kernels/integrator/wavefront/stages.h"
#include "kernels/integrator/wavefront/trace_queue.h"

namespace shadekiln {

namespace {

template <bool Cutouts>
struct OccludeStage {
  using Search = ShadowSearch<Cutouts>;
  static constexpr int kBlocksPerMultiprocessor = Cutouts ? 20 : 24;
  Wave wave;
  PlanarArray<ShadowRay> rays;
  QueueCounter* queue;

  [[nodiscard]] SK_HD QueueCounter& counter() const { return *queue; }
  SK_HD void begin(const Frame* frame, Search& search) const {
    search.begin(frame, wave.turn == 0);
  }

  SK_HD void end(uint32_t position, const Search& search) const {
    if (search.transmittance() == 0) return;
    const ShadowRay ray = rays[position];
    add_light(ray.is_direct != 0 ? wave.slots.direct : wave.slots.indirect, ray.slot,
              ray.light * search.transmittance());
  }
};

}  // namespace

void occlude_stage(const Executor& executor, const Wave& wave, uint32_t light_sample,
                   bool cutouts) {
  const PlanarArray<ShadowRay> rays = wave.shadow_rays.nth(light_sample);
  QueueCounter* queue = wave.counters->shadow_rays + light_sample;
  if (cutouts)
    launch_persistent(executor, TraceQueue<OccludeStage<true>>{{wave, rays, queue}},
                      wave.shares_gpu);
  else
    launch_persistent(executor, TraceQueue<OccludeStage<false>>{{wave, rays, queue}},
                      wave.shares_gpu);
}

}  // namespace shadekiln
