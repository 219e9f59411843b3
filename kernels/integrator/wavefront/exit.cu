// The exit stage: a surface does not shadow itself merely by facing away from a light, so a ray
// from below its horizon counts from where it leaves the object.
#include "kernels/bvh/traverse.h"
#include "kernels/exec/launch_queue.h"
#include "kernels/integrator/wavefront/stages.h"

namespace shadekiln {

namespace {

struct ExitStage {
  static constexpr int kBlocksPerMultiprocessor = 7;
  Wave wave;

  SK_HD void operator()(uint32_t position) const {
    const InnerRay inner = load(wave.inner_rays + position);
    const RayHit start = load(wave.hits + inner.point).hit();
    const bool is_path = inner.queue == InnerRay::kPathRay;
    const PlanarArray<ShadowRay> shadow_rays = wave.shadow_rays.nth(is_path ? 0 : inner.queue);
    const Ray ray =
        is_path ? wave.rays[inner.position].query().ray : shadow_rays[inner.position].query().ray;
    const BvhInstance object =
        load(wave.batch.frames[wave.points[inner.point].frame].bvh.instances + start.instance);
    const RayHit exit = nearest_hit(object.mesh, {object.to_object_space(ray)},
                                    [](const Candidate& /*candidate*/) { return true; });
    if (exit.missed() || exit.front == start.front) return;

    const auto start_at_exit = [&](const auto& rays) {
      auto changed = rays[inner.position];
      changed.from = exit.t * (1 + 0x1p-12F);
      rays.set(inner.position, changed);
    };
    if (is_path) start_at_exit(wave.rays);
    else start_at_exit(shadow_rays);
  }
};

}  // namespace

void exit_stage(const Executor& executor, const Wave& wave) {
  launch_over(executor, &wave.counters->inner_rays.size, ExitStage{wave});
}

}  // namespace shadekiln
