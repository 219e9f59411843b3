// The emission stage: the light that the paths' rays meet in the open. Emissive surfaces are left
// to the surface stage, which reads their triangles anyway.
#include "kernels/exec/launch_queue.h"
#include "kernels/integrator/wavefront/stages.h"
#include "kernels/light/light_sampling.h"
#include "kernels/light/light_tree.h"

namespace shadekiln {

namespace {

struct EmissionStage {
  static constexpr int kBlocksPerMultiprocessor = 8;
  Wave wave;

  SK_FLATTEN SK_HD void operator()(uint32_t position) const {
    const PathRay ray = wave.rays[position];
    const Frame* frame = wave.batch.frames + ray.scope.frame;
    const LightWeights weights = wave.light_weights_of(ray);
    // Without shadows nothing hides a light, except from a mirror or through glass.
    const bool can_be_hidden = wave.round.traces && (wave.transport.shadows || ray.pdf == 0);
    const float reach = can_be_hidden ? load(wave.ray_lengths + position) : FLT_MAX;
    const bool keeps_parts = wave.turn == 0 && wave.slots.are_split();

    Rgbf unshadowed(0);
    Rgbf seen(0);
    for_each_light_along(frame->light_tree, ray.query().ray, [&](uint32_t index) {
      const Light light = load(frame->lights + index);
      if (light.type == LightType::kEnvironment && reach < FLT_MAX && !keeps_parts) return;
      // The weights leave out how often a light is chosen. Both ways of finding it do so, and so
      // they still add up to 1.
      const LightSample met = meet_light(light, ray.origin, Vec3f(0), ray.direction);
      const Rgbf radiance =
          met.radiance * (mis_weight(ray.pdf, met.pdf) *
                          (light.type == LightType::kEnvironment ? weights.occlusion : 1));
      unshadowed += radiance;
      if (reach == FLT_MAX || met.distance * RayOrigin::kShortOfLight < reach) seen += radiance;
    });
    if (keeps_parts) add_light(wave.slots.unshadowed, ray.path.slot, weights.weight * unshadowed);
    if (!wave.round.traces) return;
    add_light(wave.sampled_light(), ray.path.slot, weights.weight * seen);
    if (reach == FLT_MAX)
      add_light(wave.slots.indirect, ray.path.slot,
                weights.weight * frame->light_tree.even_radiance * weights.occlusion);
  }
};

}  // namespace

void emission_stage(const Executor& executor, const Wave& wave) {
  launch_over(executor, &wave.counters->rays.size, EmissionStage{wave});
}

}  // namespace shadekiln
