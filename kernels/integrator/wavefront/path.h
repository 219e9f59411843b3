// One path from the camera: next-event estimation at every vertex, combined with the model's own
// samples by multiple importance sampling (Veach 1997), and ended by Russian roulette.
#pragma once

#include "kernels/exec/memory.h"
#include "kernels/integrator/fast/shade.h"
#include "kernels/light/path_vertex.h"
#include "kernels/material/bsdf.h"

namespace shadekiln {

/// The radiance of the frame's environments along a unit direction.
SK_HD inline Rgbf environment_radiance(const Frame* frame, const Vec3f& direction) {
  Rgbf radiance(0);
  for (uint32_t i = 0; i < frame->light_count; ++i) {
    const Light light = load(frame->lights + i);
    if (light.type == LightType::kEnvironment)
      radiance += from_environment(light, direction, direction).radiance;
  }
  return radiance;
}

/// A sample that sees the background through black of opacity `shadow`.
SK_HD inline PixelSum background(const Frame* frame, const Transport& transport,
                                 const Vec3f& direction, float shadow = 0) {
  if (!transport.shows_environment) return {Rgbf(0), shadow};
  return {environment_radiance(frame, unit(direction)) * (1 - shadow), 1};
}

/// A vertex as its model sees it.
struct Interaction {
  Basis<float> basis;
  Bsdf bsdf;
  bool inside;

  SK_HD static Interaction at(const PathVertex& vertex) {
    const Surface& surface = vertex.surface;
    const Material& material = *surface.material;
    // A transmissive model's normal points out of the object, and the viewer's side tells it where
    // we are.
    const bool inside = material.transmits && !vertex.departure.front;
    Basis<float> basis = surface.basis;
    if (inside) basis.normal = -basis.normal;
    Bsdf bsdf{&material, surface.slots, basis.to_local(surface.to_viewer)};
    if (material.transmits)
      bsdf.view.z = max(inside ? -bsdf.view.z : bsdf.view.z, 1e-3F) * (inside ? -1.0F : 1.0F);
    return {basis, bsdf, inside};
  }
};

/// How a ray was drawn, for weighing the lights that it meets against their own samples.
struct RayChoice {
  Vec3f position;
  Vec3f normal;
  float pdf;            ///< 0 if there was no choice
  Rgbf weight;          ///< Of those lights
  float occlusion = 1;  ///< A further factor on environments
};

struct Path {
  PathSegment segment;  ///< The last one
  Sampler sampler;
  Rgbf throughput;
  Rgbf absorption;  ///< Of the medium that the last segment runs through
  int depth;        ///< Bounces so far

  SK_HD void begin(const PathSegment& from_camera, const Sampler& numbers) {
    *this = {from_camera, numbers, Rgbf(1), Rgbf(0), 0};
  }

  /// Adds the light that reaches the camera by way of `vertex`, and moves on. False if the path
  /// ends. Without `lit`, light that comes straight from a light is left out.
  SK_HD bool advance(const Frame* frame, const Transport& transport, const PathVertex& vertex,
                     Rgbf& radiance, bool lit = true) {
    const Interaction here = Interaction::at(vertex);
    radiance += own_light(vertex.surface);
    Rgbf sum(0);
    SK_NO_UNROLL
    for (uint32_t i = 0; lit && i < frame->light_count; ++i) {
      sum += draw_light(frame, transport, vertex, here, i, [&](const RayQuery& query) {
        return !trace_in(frame, query, vertex.departure.is_camera_point).missed();
      });
    }
    if (lit) radiance += throughput * sum;
    return draw_ray(frame, transport, vertex, here, lit,
                    [&](const RayQuery& query, const RayChoice& choice) {
                      return follow(frame, transport, query, choice, radiance);
                    });
  }

  [[nodiscard]] SK_HD Rgbf own_light(const Surface& surface) const {
    const int shown = surface.material->shown_slot;
    return where(depth == 0, surface.slots[kEmissionSlot]) +
           (shown == kNoSlot ? Rgbf(0) : throughput * surface.slots[shown]);
  }

  /// One sample of one light, as the model reflects it. `is_hidden(query)` tests its shadow ray.
  template <TextureCode Form = TextureCode::kCompact, class IsHidden>
  SK_HD Rgbf draw_light(const Frame* frame, const Transport& transport, const PathVertex& vertex,
                        const Interaction& here, uint32_t index, const IsHidden& is_hidden) {
    const Surface& surface = vertex.surface;
    const Light source = load(frame->lights + index);
    Vec2f u(0);
    if (source.is_hard()) sampler.skip_2d();
    else u = sampler.next_2d();
    const Arrival arrival =
        sample_frame_light<Form>(frame, index, surface.position, surface.basis.normal, u);
    if (!(max_component(arrival.radiance) > 0)) return Rgbf(0);
    const Vec3f l = here.basis.to_local(arrival.direction);
    if (l.z < 0 && surface.material->dark_from_behind) return Rgbf(0);
    const Response response = respond(here.bsdf, l, transport.precision);
    const Rgbf light = response.value * arrival.estimate() *
                       (arrival.pdf > 0 ? mis_weight(arrival.pdf, response.pdf) : 1);
    if (!(max_component(light) > 0)) return Rgbf(0);
    if (casts_shadows(frame, index, transport.shadows) &&
        is_hidden(shadow_ray(vertex.departure, ray_towards(frame, vertex, arrival.direction),
                             arrival.distance)))
      return Rgbf(0);
    return light * (source.type == LightType::kEnvironment ? surface.slots[kOcclusionSlot].x : 1);
  }

  /// Draws the next ray from the model, and returns `go_on(query, choice)`; or false if there is
  /// none.
  template <class GoOn>
  SK_HD bool draw_ray(const Frame* frame, const Transport& transport, const PathVertex& vertex,
                      const Interaction& here, bool lit, const GoOn& go_on) {
    const Surface& surface = vertex.surface;
    const Material& material = *surface.material;
    if (depth == transport.bounces && !(lit && frame->has_soft_light)) return false;

    const Vec2f u = sampler.next_2d();
    const Scattered scattered = scatter(here.bsdf, {u, sampler.next_1d()});
    const Vec3f l = scattered.direction;
    const Response response = scattered.is_delta ? Response{scattered.delta_weight, 0}
                                                 : respond(here.bsdf, l, transport.precision);
    if (!scattered.is_delta && !(response.pdf > 0)) return false;
    const float inverse_pdf = response.pdf > 0 ? 1 / response.pdf : 1;
    const Rgbf direct = throughput * response.value * inverse_pdf;
    const Rgbf albedo = material.albedo_slot == kNoSlot ? Rgbf(kDefaultAlbedo)
                                                        : surface.slots[material.albedo_slot];
    throughput =
        material.bounces_as_lambert ? throughput * albedo * (cosine_pdf(l) * inverse_pdf) : direct;
    const float occlusion = surface.slots[kOcclusionSlot].x;
    throughput *= occlusion;
    if (!(max_component(direct + throughput) > 0)) return false;

    const Vec3f direction = unit(here.basis.to_world(l));
    if (material.transmits) {
      const bool enters = (dot(direction, vertex.departure.face_normal) < 0) != here.inside;
      absorption = where(enters && material.absorption_slot != kNoSlot,
                         surface.slots[max(material.absorption_slot, 0)]);
    }
    return go_on(ray_towards(frame, vertex, direction),
                 RayChoice{surface.position, surface.basis.normal, response.pdf, where(lit, direct),
                           occlusion});
  }

  /// The light along the last segment.
  template <TextureCode Form = TextureCode::kCompact>
  [[nodiscard]] SK_HD Rgbf meet_lights(const Frame* frame, const Transport& transport,
                                       const RayChoice& choice) const {
    const float pdf = choice.pdf;
    const auto weighted = [&](const Arrival& arrival) {
      return arrival.radiance * (pdf > 0 ? mis_weight(pdf, arrival.pdf) : 1);
    };
    const RayHit& hit = segment.hit;
    const bool blocks = !hit.missed() && (transport.shadows || pdf == 0);
    Rgbf sum(0);
    SK_NO_UNROLL
    for (uint32_t i = 0; i < frame->light_count; ++i) {
      const Light light = load(frame->lights + i);
      if (blocks && light.type == LightType::kEnvironment) continue;
      const Arrival arrival =
          meet_light(light, choice.position, choice.normal, segment.ray.direction);
      if (!blocks || arrival.distance * (1 - 0x1p-13F) < hit.t)
        sum += weighted(arrival) * (light.type == LightType::kEnvironment ? choice.occlusion : 1);
    }
    if (!hit.missed() && frame->emitter_count > 0) {
      if (material_of(frame->instances[hit.instance], hit.triangle).emitter_density > 0) {
        sum += weighted(meet_emitter<Form>(frame, segment.ray, hit)) * transmittance(hit.t);
      }
    }
    return sum;
  }

 protected:
  /// Traces the next segment. False if the path ends.
  SK_HD bool follow(const Frame* frame, const Transport& transport, const RayQuery& query,
                    const RayChoice& choice, Rgbf& radiance) {
    segment = {query.ray, trace_in(frame, query, depth == 0)};
    if (frame->has_soft_light) radiance += choice.weight * meet_lights(frame, transport, choice);
    return !segment.hit.missed() && depth++ < transport.bounces && survives();
  }

 private:
  SK_HD static RayQuery ray_towards(const Frame* frame, const PathVertex& vertex,
                                    const Vec3f& direction) {
    const Departure& departure = vertex.departure;
    if (vertex.surface.material->transmits) return {{departure.on_side_of(direction), direction}};
    if (dot(direction, vertex.surface.basis.normal) < 0)
      return departure.through_object(frame, direction);
    return {{departure.above(direction), direction}};
  }

  [[nodiscard]] SK_HD Rgbf transmittance(float distance) const {
    return {exp(-absorption.x * distance), exp(-absorption.y * distance),
            exp(-absorption.z * distance)};
  }

  SK_HD bool survives() {
    constexpr int kCertainBounces = 3;
    if (max_component(absorption) > 0) throughput *= transmittance(segment.hit.t);
    // The square root ends fewer paths than their throughput would: an ended path leaves its lane
    // idle, so ending it saves little.
    const float chance = depth <= kCertainBounces ? 1 : min(sqrt(max_component(throughput)), 1.0F);
    if (!(sampler.next_1d() < chance) || !(max_component(throughput) > 0)) return false;
    throughput /= chance;
    return true;
  }
};

}  // namespace shadekiln
