// `single_scatter`: steps along the refracted view ray, and gathers the light at each step.
#pragma once

#include "kernels/models/single_scatter.h"
#include "kernels/subsurface/boundary.h"

namespace shadekiln {

class ScatteredOnce {
 public:
  SK_HD ScatteredOnce(const Frame* frame, const PathVertex& vertex)
      : frame_(frame),
        instance_(vertex.ray_origin.instance),
        p_(read_parameters<SingleScatter, float>(vertex.surface.slots, {})),
        extinction_(p_.scattering + p_.absorption) {
    const RayOrigin& ray_origin = vertex.ray_origin;
    const Vec3f normal = vertex.surface.basis.normal;
    const Vec3f to_viewer = vertex.surface.to_viewer;
    normal_ = dot(normal, to_viewer) > 0 ? normal : ray_origin.face_normal;
    ray_ = {ray_origin.inside(), -refracted_towards(to_viewer, normal_, p_.ior)};
    leaving_ = Refraction<float>(p_.ior, dot(normal_, to_viewer)).transmittance;
  }

  /// Steps crowd together where the light that reaches the viewer comes from: each is drawn by one
  /// channel's extinction, in turn, and weighted by the mean density of the three.
  SK_HD Rgbf radiance(bool shadows, Sampler sampler) const {
    const Crossings crossings(frame_, instance_, ray_, FLT_MAX);
    int winding = crossings.winding_at_origin();
    const Crossings::Crossing* exit = winding != 0 ? crossings.first_exit(winding) : nullptr;
    if (exit == nullptr) return Rgbf(0);

    // The floor keeps a clear channel's steps evenly spread.
    const Rgbf rate = glm::max(extinction_, 0.01F / exit->t);
    const Rgbf stopped = 1.0F - decayed(rate, exit->t);
    const int steps = static_cast<int>(p_.steps);
    const Vec2f u = sampler.next_2d();
    Rgbf sum(0);
    SK_NO_UNROLL
    for (int step = 0; step < steps; ++step) {
      const int channel = (step + static_cast<int>(3 * u.y)) % 3;
      const float share = (static_cast<float>(step) + u.x) / static_cast<float>(steps);
      const float t = min(-log1p(-share * stopped[channel]) / rate[channel], exit->t);
      const float pdf = mean(rate * decayed(rate, t) / stopped);
      if (!(pdf > 0)) continue;
      for_each_chosen_light(frame_->light_tree, {ray_.at(t), Vec3f(0)}, sampler.next_1d(),
                            [&](uint32_t light, float weight) {
                              sum += decayed(extinction_, t) *
                                     gather(ray_.at(t), light, shadows, sampler.next_2d()) *
                                     (weight / pdf);
                            });
    }
    return sum * p_.scattering * p_.albedo * (leaving_ / static_cast<float>(steps));
  }

 private:
  /// The ray to the light is not bent. Its length inside is then corrected as if the boundary were
  /// flat where it leaves (Jensen et al. 2001).
  [[nodiscard]] SK_HD Rgbf gather(const Vec3f& point, uint32_t light, bool shadows,
                                  const Vec2f& u) const {
    const LightSample incident = sample_whole_light(frame_, light, point, normal_, Sides::kBoth, u);
    if (!(max_component(incident.radiance) > 0)) return Rgbf(0);
    const Ray ray{point, incident.direction};
    const Crossings crossings(frame_, instance_, ray, FLT_MAX);
    int winding = crossings.winding_at_origin();
    const Crossings::Crossing* exit = winding != 0 ? crossings.first_exit(winding) : nullptr;
    if (exit == nullptr) return Rgbf(0);
    if (exit->t > incident.distance) {
      // The light is inside, so its light crosses the boundary only on the way out.
      return incident.estimate() * decayed(extinction_, incident.distance) *
             (henyey_greenstein(p_.g, ray.direction, -ray_.direction) / square(p_.ior));
    }

    Facet facet(frame_, instance_, exit->triangle);
    const BoundaryPoint found = facet.meet(ray);
    const float cosine = dot(found.normal, ray.direction);
    if (!(cosine > 0)) return Rgbf(0);
    const RayOrigin ray_origin = facet.leave(ray, found);
    const float passes =
        casts_shadows(frame_, light, shadows)
            ? transmittance_to_light(frame_, ray_origin, ray.direction, incident.distance - exit->t)
            : 1;
    const Vec3f inner = refracted_towards(ray.direction, found.normal, p_.ior);
    return incident.estimate() * decayed(extinction_, exit->t * cosine / dot(inner, found.normal)) *
           (passes * beam_inside(p_.ior, cosine) * henyey_greenstein(p_.g, inner, -ray_.direction));
  }

  const Frame* frame_;
  int instance_;
  SingleScatter::Parameters<float> p_;
  Rgbf extinction_;
  Vec3f normal_;
  Ray ray_;
  float leaving_;
};

}  // namespace shadekiln
