// The shading stage: prepares a point's BSDF, weighs its light samples, and draws the path's next
// ray.
#pragma once

#include "kernels/exec/launch_queue.h"
#include "kernels/integrator/wavefront/parameters.h"
#include "kernels/integrator/wavefront/shade_kernel.h"
#include "kernels/light/light_tree.h"
#include "kernels/material/bsdf.h"
#include "kernels/material/surface.h"
#include "kernels/scene/batch_view.h"

namespace shadekiln {

template <class Model>
inline constexpr int kAbsorptionSlot = slot_of<Model>("absorption");

template <class Model, bool InF32>
class ShadedPoint {
 public:
  SK_HD ShadedPoint(const Wave& wave, uint32_t index)
      : wave_(wave),
        index_(index),
        point_(wave.points[index]),
        origin_(point_.ray_origin()),
        basis_(local_basis()),
        slots_(local_slots()),
        bsdf_(*point_.material, slots_.slots, view(), wave.transport.precision) {}

  /// Queues a shadow ray for each light sample that the model reflects.
  SK_HD void reflect_light_samples(uint32_t light_samples) const {
    Rgbf unshadowed(0);
    Rgbf certain(0);
    SK_NO_UNROLL
    for (uint32_t i = 0; light_samples >> i != 0; ++i) {
      if ((light_samples >> i & 1U) == 0) continue;
      const IncidentLight incident = wave_.incident.nth(i)[index_];
      const BsdfEval reflected = bsdf_.eval_pdf(basis_.to_local(incident.direction));
      const Rgbf light = point_.throughput * reflected.value * incident.estimate *
                         mis_weight(incident.pdf(), reflected.pdf);
      if (!(max_component(light) > 0)) continue;
      if (!incident.is_from_a_surface()) unshadowed += light;
      if (!wave_.round.traces) continue;
      if (incident.casts_shadows()) queue_shadow_ray(i, incident, light);
      else certain += light;
    }
    add_light(wave_.sampled_light(), point_.path.slot, certain);
    if (keeps_parts()) store(wave_.slots.unshadowed + point_.path.slot, {unshadowed, 0});
  }

  /// Queues the next ray, unless the path ends.
  SK_HD void sample_bsdf() const {
    const Material& material = *point_.material;
    const bool is_last = wave_.turn == wave_.transport.bounces;
    if (is_last && !(point_.is_lit && wave_.batch.frames[point_.frame].has_soft_light)) return;
    const TurnNumbers numbers(point_.path, wave_.turn);
    const BsdfSample sample = bsdf_.sample(numbers.for_bsdf());
    const float occlusion = load_slot<false>(wave_, index_, material, kOcclusionSlot).x;
    if (keeps_parts())
      store(wave_.slots.reflectance + point_.path.slot,
            {sample.weight * occlusion,
             shows_an_image(sample) ? mean(sample.weight) * occlusion : 0});

    Rgbf throughput = point_.throughput * sample.bounce_weight * occlusion;
    Rgbf for_lights = where(point_.is_lit, point_.throughput * sample.weight);
    const float chance =
        chance_to_go_on(max(root_mean_square(throughput), root_mean_square(for_lights)));
    if (chance < 1 && !(numbers.for_roulette() < chance)) return;
    throughput /= chance;
    for_lights /= chance;

    PathId path = point_.path;
    path.set(PathId::kWeighsLightsApart, for_lights != throughput || occlusion != 1);

    Vec3f direction = unit(basis_.to_world(sample.direction));
    const float height = dot(direction, origin_.face_normal);
    if constexpr (kTransmits) {
      cross_boundary(path, (height < 0) == point_.front);
    } else if (material.has_normal_map && height < 0 && sample.direction.z > 0) {
      // The facet sends it into the surface, from which it would have been mirrored again.
      direction -= origin_.face_normal * (2 * height);
    }
    // Without rays, all that counts is a light that the direction points at.
    const Vec3f start = start_of(direction);
    if (!wave_.round.traces &&
        !has_light_along(wave_.batch.frames[point_.frame].light_tree, {start, direction}))
      return;
    if (path.has(PathId::kWeighsLightsApart))
      store(wave_.light_weights + path.slot, {for_lights, occlusion});
    const RayCone cone =
        sample.pdf > 0 ? point_.cone.scattered(sample.pdf, static_cast<float>(wave_.sample_count))
                       : point_.cone;
    const uint32_t position = wave_.push_ray(
        {start, 0, direction, scope_of(direction), throughput, cone, path, sample.pdf});
    if (wraps(direction) && wave_.round.traces) queue_inner_ray(InnerRay::kPathRay, position);
  }

 private:
  static constexpr bool kTransmits = Model::kInfo.transmits;
  static constexpr bool kAnisotropic = Model::kInfo.anisotropic;
  static constexpr bool kMayWrap = !kTransmits && !Model::kInfo.dark_from_behind;
  static constexpr Subsurface kSubsurface = Model::kInfo.subsurface;

  /// A transmissive model's normal points out of the object, and the viewer's side tells it where
  /// we are.
  [[nodiscard]] SK_HD Basis<float> local_basis() const {
    Basis<float> basis = kAnisotropic ? load_basis(wave_, index_, *point_.material, point_.normal)
                                      : Basis<float>::about(point_.normal);
    if (kTransmits && !point_.front) basis.normal = -basis.normal;
    return basis;
  }

  [[nodiscard]] SK_HD Vec3f view() const {
    if constexpr (kTransmits) {
      const Vec3f v = basis_.to_local(point_.to_viewer);
      return {v.x, v.y, point_.front ? max(v.z, 1e-3F) : min(v.z, -1e-3F)};
    } else {
      return local_view(*point_.material, basis_, point_.to_viewer);
    }
  }

  [[nodiscard]] SK_HD ModelSlots<Model> local_slots() const {
    auto slots = ModelSlots<Model>::at(wave_, index_, *point_.material);
    if constexpr (kSubsurface == Subsurface::kAbsorption) Model::keep_one_term(slots.slots, false);
    return slots;
  }

  [[nodiscard]] SK_HD bool keeps_parts() const {
    return wave_.turn == 0 && wave_.slots.are_split();
  }

  /// Whether the lobe is so narrow that what it shows has detail. The density is that at the peak
  /// of GGX with a roughness of 0.15, seen head on.
  SK_HD static bool shows_an_image(const BsdfSample& sample) {
    return kTransmits || sample.pdf == 0 || sample.pdf > 150;
  }

  SK_HD static float root_mean_square(const Rgbf& weight) { return sqrt(mean(weight * weight)); }

  /// Russian roulette. The chance follows the root of the path's weight, from a quarter down, where
  /// the time that it saves outweighs the noise that it adds. The first ray is always traced.
  [[nodiscard]] SK_HD float chance_to_go_on(float weight) const {
    // Radiance falls by η² inside glass, and rises again on the way out.
    constexpr int kCertainRays = kTransmits ? 4 : 1;
    if (!(weight > 0)) return 0;
    return wave_.turn < kCertainRays ? 1 : min(2 * sqrt(weight), 1.0F);
  }

  SK_HD void cross_boundary(PathId& path, bool enters) const {
    Rgbf absorption(0);
    if constexpr (kAbsorptionSlot<Model> >= 0)
      absorption = where(enters, slots_.slots[kAbsorptionSlot<Model>]);
    path.set(PathId::kInMedium, max_component(absorption) > 0);
    if (path.has(PathId::kInMedium)) store(wave_.absorptions + path.slot, {absorption, 0});
  }

  /// Whether it is light that reaches past the terminator, which the object itself must not shadow.
  [[nodiscard]] SK_HD bool wraps(const Vec3f& direction) const {
    return kMayWrap && dot(direction, point_.normal) < 0;
  }

  [[nodiscard]] SK_HD Vec3f start_of(const Vec3f& direction) const {
    return kTransmits         ? origin_.on_side_of(direction)
           : wraps(direction) ? origin_.inside()
                              : origin_.above(direction);
  }

  [[nodiscard]] SK_HD RayScope scope_of(const Vec3f& direction, bool is_endless = true) const {
    const bool leaves = dot(direction, origin_.face_normal) > 0 && !wraps(direction);
    return {point_.frame, leaves ? point_.convex_instance : RayScope::kNothingSkipped,
            is_endless ? 1U : 0U};
  }

  SK_HD void queue_shadow_ray(uint32_t queue, const IncidentLight& incident,
                              const Rgbf& light) const {
    const Ray ray =
        origin_.shadow_ray(start_of(incident.direction), incident.direction, incident.distance())
            .ray;
    const bool is_direct = wave_.turn == 0 && !incident.is_from_a_surface();
    const uint32_t position = wave_.counters->shadow_rays[queue].grow();
    wave_.shadow_rays.nth(queue).set(
        position,
        {ray.origin, 0, ray.direction, scope_of(incident.direction, incident.distance() == FLT_MAX),
         light, point_.path.slot, is_direct ? 1U : 0U});
    if (wraps(incident.direction)) queue_inner_ray(queue, position);
  }

  SK_HD void queue_inner_ray(uint32_t queue, uint32_t position) const {
    store(wave_.inner_rays + wave_.counters->inner_rays.grow(), {queue, position, index_});
  }

  const Wave& wave_;
  uint32_t index_;
  ShadingPoint point_;
  RayOrigin origin_;
  Basis<float> basis_;
  ModelSlots<Model> slots_;
  Bsdf<Model, InF32> bsdf_;
};

template <class Model, bool InF32>
struct ShadeStage {
  static constexpr int kBlocksPerMultiprocessor = InF32 ? 6 : 3;
  Wave wave;
  WorkQueue<ShadingTask> queue;

  SK_HD void operator()(uint32_t position) const {
    if constexpr (InF32) shade_inline(position);
    else shade(position);
  }

  SK_FLATTEN SK_HD void shade_inline(uint32_t position) const { shade(position); }

  SK_HD void shade(uint32_t position) const {
    const ShadingTask task = queue[position];
    const ShadedPoint<Model, InF32> point(wave, task.point);
    point.reflect_light_samples(task.light_samples);
    point.sample_bsdf();
  }
};

template <class Model>
void shade_stage([[maybe_unused]] const Executor& executor, [[maybe_unused]] const Wave& wave,
                 [[maybe_unused]] uint32_t queue) {
  if constexpr (reflects_at_its_surface(Model::kInfo)) {
    const WorkQueue<ShadingTask> points = wave.model_queue(queue);
    if (wave.transport.precision == Precision::kF32)
      launch_over(executor, &points.counter->size, ShadeStage<Model, true>{wave, points});
    else launch_over(executor, &points.counter->size, ShadeStage<Model, false>{wave, points});
  }
}

}  // namespace shadekiln
