// A point where a path meets a surface, for kernels that trace its shadow rays themselves.
#pragma once

#include "kernels/bvh/scene_rays.h"
#include "kernels/light/frame_lights.h"
#include "kernels/light/light_tree.h"
#include "kernels/math/sobol.h"
#include "kernels/scene/intersection.h"

namespace shadekiln {

struct PathVertex {
  Surface surface;
  RayOrigin ray_origin;

  /// It needs no slots, so it reads no texture but the normal map.
  template <TextureFilter Filter>
  SK_HD static PathVertex at(const Intersection& intersection, bool is_camera_point) {
    PathVertex vertex{intersection.untextured(), {}};
    vertex.ray_origin = intersection.origin_on(vertex.surface);
    vertex.ray_origin.is_camera_point = is_camera_point;
    vertex.surface.position = vertex.ray_origin.position;
    if (vertex.surface.material->has_normal_map)
      apply_textures<Filter>(intersection.point, intersection.spread, vertex.surface,
                             1U << kNormalMapSlot,
                             [](int /*slot*/, const Slot<float>& /*value*/) {});
    return vertex;
  }

  /// What the camera sees at the centre of a pixel.
  SK_HD static PathVertex at_center(const Frame& frame, const HitBuffer& centers, Hit hit,
                                    const Vec2i& pixel) {
    return at<TextureFilter::kAnisotropic>(
        Intersection::from_camera(frame, hit, centers.position(0, pixel), kSubpixels), true);
  }

  /// Calls `visit(light, sample)` with a sample of each of the chosen lights, whose estimates add
  /// up to all the light from those sides.
  template <class Visit>
  SK_HD void sample_lights(const Frame* frame, Sides sides, Sampler sampler,
                           const Visit& visit) const {
    const Receiver receiver{surface.position,
                            sides == Sides::kFront ? surface.basis.normal : Vec3f(0)};
    for_each_chosen_light(
        frame->light_tree, receiver, sampler.next_1d(), [&](uint32_t light, float weight) {
          LightSample incident = sample_whole_light(frame, light, surface.position,
                                                    surface.basis.normal, sides, sampler.next_2d());
          incident.radiance *= weight;
          if (max_component(incident.radiance) > 0) visit(light, incident);
        });
  }

  [[nodiscard]] SK_HD float transmittance(const Frame* frame, const LightSample& incident) const {
    return transmittance_to_light(frame, ray_origin, incident.direction, incident.distance);
  }
};

/// The share of direct light that does not get to a vertex, by irradiance.
class ShadowShare {
 public:
  SK_HD void add(const Frame* frame, const PathVertex& vertex, const LightSample& incident) {
    const float irradiance =
        mean(incident.estimate()) * dot(incident.direction, vertex.surface.basis.normal);
    if (!(irradiance > 0)) return;
    total_ += irradiance;
    blocked_ += irradiance * (1 - vertex.transmittance(frame, incident));
  }

  [[nodiscard]] SK_HD float value(float if_unlit) const {
    return total_ > 0 ? (blocked_ == total_ ? 1 : saturate(blocked_ / total_)) : if_unlit;
  }

 private:
  float total_ = 0;
  float blocked_ = 0;
};

}  // namespace shadekiln
