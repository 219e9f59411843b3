// The surface stage: takes each path on from what its last ray hit.
#include "kernels/exec/launch_queue.h"
#include "kernels/integrator/wavefront/stages.h"
#include "kernels/integrator/wavefront/surface.h"

namespace shadekiln {

namespace {

template <bool Simple>
struct SurfaceStage {
  static constexpr int kBlocksPerMultiprocessor = Simple ? 5 : 4;
  Wave wave;

  SK_FLATTEN SK_HD void operator()(uint32_t index) const {
    const PathHit hit = load(wave.hits + index);
    const PathRay ray = wave.rays[hit.ray];
    const Intersection found = Intersection::from_ray(load(wave.batch.frames + ray.scope.frame),
                                                      ray.query().ray, hit.hit(), ray.cone);
    const Rgbf transmittance = ray.path.has(PathId::kInMedium)
                                   ? decayed(load(wave.absorptions + ray.path.slot).light, hit.t)
                                   : Rgbf(1);
    if (material_at(found.point).emitter_density > 0) {
      const LightSample light = from_emitter<!Simple>(found.point, ray.direction * hit.t);
      add_light(wave.slots.indirect, ray.path.slot,
                wave.light_weights_of(ray).weight * transmittance * light.radiance *
                    mis_weight(ray.pdf, light.pdf));
    }

    ShadingPoint point{};
    point.throughput = ray.throughput * transmittance;
    point.path = ray.path;
    point.frame = ray.scope.frame;
    if (wave.turn <= wave.transport.bounces && max_component(point.throughput) > 0)
      reach_surface<false, Simple>(wave, index, found, point);
  }
};

}  // namespace

void surface_stage(const Executor& executor, const Wave& wave, bool simple) {
  if (simple) launch_over(executor, &wave.last_counters->hits.size, SurfaceStage<true>{wave});
  else launch_over(executor, &wave.last_counters->hits.size, SurfaceStage<false>{wave});
}

}  // namespace shadekiln
