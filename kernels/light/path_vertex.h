// A point where a path meets a surface.
#pragma once

#include "kernels/exec/memory.h"
#include "kernels/light/emitters.h"
#include "kernels/light/frame_lights.h"
#include "kernels/math/sobol.h"

namespace shadekiln {

/// A ray and what it hit, before anything is looked up.
struct PathSegment {
  Ray ray;
  RayHit hit;
};

/// Where on the image a path starts.
struct ImageSample {
  Vec2f position;
  float spacing;
};

SK_HD inline PathSegment camera_segment(const Frame& frame, Hit hit, const Vec2f& position) {
  const uint32_t instance = find_instance(frame, hit.triangle());
  return {frame.rays.through(position, frame.orthographic),
          {hit.depth(frame.orthographic), static_cast<int>(instance),
           hit.triangle() - frame.instances[instance].first_triangle, hit.front()}};
}

struct PathVertex {
  Surface surface;
  Departure departure;

  /// `from_camera` is set for a path's first segment. Later ones read textures at their finest
  /// level.
  template <TextureCode Form = TextureCode::kCompact>
  SK_HD static PathVertex at_end_of(const Frame& frame, const PathSegment& segment,
                                    const ImageSample* from_camera, SlotStorage& storage) {
    const RayHit& hit = segment.hit;
    const CameraRays* camera = &frame.draws[hit.instance].object_rays;
    const Ray object_ray =
        from_camera != nullptr
            ? load(camera).through(from_camera->position, frame.orthographic)
            : to_object_space(load(frame.bvh.instances + hit.instance), segment.ray);
    TrianglePoint point = TrianglePoint::on(load(frame.instances + hit.instance), hit.triangle);
    point.locate(object_ray);
    const DirectionAndLength<float> way = direction_and_length(segment.ray.direction);

    PathVertex vertex;
    vertex.surface = untextured_surface(point, Vec3f(0), -way.direction);
    vertex.departure =
        Departure::from(point, object_ray, hit, vertex.surface.face_normal, way.length * hit.t);
    vertex.departure.is_camera_point = from_camera != nullptr;
    vertex.surface.position = vertex.departure.position;
    if (vertex.surface.material->varies()) {
      const float reach =
          from_camera == nullptr ? 0 : from_camera->spacing * (frame.orthographic ? 1 : hit.t);
      apply_textures<Form>(point, spread_of(point, load(camera), object_ray, reach), vertex.surface,
                           storage);
    }
    return vertex;
  }

  /// A sample of the frame's light `index` that needs no model's samples beside it.
  [[nodiscard]] SK_HD Arrival draw_whole_light(const Frame* frame, uint32_t index, Sides sides,
                                               Sampler& sampler) const {
    return sample_whole_light(frame, index, surface.position, surface.basis.normal, sides,
                              sampler.next_2d());
  }

  [[nodiscard]] SK_HD bool is_shadowed(const Frame* frame, const Arrival& arrival) const {
    return is_blocked(frame, departure, {{departure.above(arrival.direction), arrival.direction}},
                      arrival.distance);
  }

  /// The share of direct light that does not get here, by irradiance; `if_unlit` where none faces
  /// the surface.
  [[nodiscard]] SK_HD float shadow(const Frame* frame, uint32_t key, uint32_t first_sample,
                                   uint32_t samples, float if_unlit) const {
    float total = 0;
    float blocked = 0;
    for (uint32_t i = 0; i < samples; ++i) {
      Sampler sampler(key, first_sample + i);
      for (uint32_t light = 0; light < frame->light_count; ++light) {
        const Arrival arrival = draw_whole_light(frame, light, Sides::kFront, sampler);
        const float irradiance =
            mean(arrival.estimate()) * dot(arrival.direction, surface.basis.normal);
        if (!(irradiance > 0)) continue;
        total += irradiance;
        if (is_shadowed(frame, arrival)) blocked += irradiance;
      }
    }
    return total > 0 ? (blocked == total ? 1 : saturate(blocked / total)) : if_unlit;
  }
};

}  // namespace shadekiln
