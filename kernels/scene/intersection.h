// From a hit, of the camera's or of any other ray, to the point that is shaded.
#pragma once

#include "kernels/camera/ray_cone.h"
#include "kernels/geometry/ray_origin.h"
#include "kernels/material/surface.h"
#include "kernels/scene/hit_buffer.h"

namespace shadekiln {

/// A hit, with its triangle read.
struct Intersection {
  RayHit hit;
  Ray ray;         ///< In the world
  Ray object_ray;  ///< In the mesh's space
  TrianglePoint point;
  SampleSpread spread;
  RayCone cone;  ///< Where it ends

  /// What the camera sees at `position` on its image, where samples are `spacing` subpixels apart.
  SK_HD static Intersection from_camera(const Frame& frame, Hit seen, const Vec2f& position,
                                        float spacing) {
    const uint32_t index = find_instance(frame, seen.triangle());
    const Instance instance = load(frame.instances + index);
    const RayHit hit{seen.depth(frame.orthographic), static_cast<int>(index),
                     seen.triangle() - instance.first_triangle, seen.front()};
    // The host made the object's rays in f64, so they hold however far from the origin it is.
    const CameraRays rays = load(&frame.draws[index].object_rays);
    const Ray object_ray = rays.through(position, frame.orthographic);
    TrianglePoint point = TrianglePoint::on(instance, hit.triangle);
    point.locate(object_ray);

    const float reach = spacing * (frame.orthographic ? 1 : hit.t);
    const Vec3f direction = unit(object_ray.direction);
    const float step = length(frame.rays.per_x);
    return {hit,
            frame.rays.through(position, frame.orthographic),
            object_ray,
            point,
            {point.weights_along(rays.per_x * reach, direction),
             point.weights_along(rays.per_y * reach, direction)},
            RayCone::of(step * reach, frame.orthographic ? 0 : step * spacing)};
  }

  /// `ray` has a direction of unit length.
  SK_HD static Intersection from_ray(const Frame& frame, const Ray& ray, const RayHit& hit,
                                     RayCone cone = {}) {
    const Ray object_ray = load(frame.bvh.instances + hit.instance).to_object_space(ray);
    TrianglePoint point = TrianglePoint::on(load(frame.instances + hit.instance), hit.triangle);
    point.locate(object_ray);
    // The triangle's weights span a square of twice its area.
    const float side = cone.width_at(hit.t) * length(object_ray.direction) *
                       inverse_sqrt(max(length(point.face_normal()), FLT_MIN));
    return {hit, ray, object_ray, point, {{side, 0}, {0, side}}, cone.advanced(hit.t)};
  }

  template <bool Tangents = true>
  [[nodiscard]] SK_HD Surface untextured() const {
    return untextured_surface<Tangents>(point, ray.at(hit.t), -unit(ray.direction));
  }

  /// Slots that are not `wanted` keep their constants.
  template <TextureFilter Filter = TextureFilter::kAnisotropic>
  [[nodiscard]] SK_HD Surface textured(SlotStorage& storage, SlotSet wanted = kEverySlot) const {
    Surface surface = untextured();
    if (!surface.material->varies()) return surface;
    for (int i = 0; i < kSlotCount; ++i) storage.slots[i] = surface.slots[i];
    apply_textures<Filter>(point, spread, surface, wanted, [&](int slot, const Slot<float>& value) {
      storage.slots[slot] = value;
    });
    surface.slots = storage.slots;
    return surface;
  }

  [[nodiscard]] SK_HD RayOrigin origin_on(const Surface& surface) const {
    return RayOrigin::from(point, object_ray, hit, surface.face_normal,
                           direction_and_length(ray.direction).length * hit.t);
  }
};

}  // namespace shadekiln
