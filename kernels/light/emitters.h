// Emissive triangles as a light. They shine from both sides.
#pragma once

#include "kernels/exec/memory.h"
#include "kernels/geometry/ray_origin.h"
#include "kernels/light/light_sampling.h"
#include "kernels/raster/coverage.h"

namespace shadekiln {

/// What a point sends to a viewer who is `path` short of it.
template <TextureCode Form>
SK_HD inline Arrival from_surface(const TrianglePoint& point, const Vec3f& path) {
  const Material& material = point.material();
  const Rgbf radiance =
      material.emission_binding == kNoSlot
          ? material.slots[kEmissionSlot]
          : read_texture<Form>(material.bindings[material.emission_binding], point);
  // Triangles are drawn by their area in the mesh's own space, which a transform stretches.
  const DirectionAndLength<float> way = direction_and_length(path);
  const glm::mat3 to_world = glm::mat3(point.instance.to_world) / way.length;
  const float seen_area =
      abs(dot(cross(to_world * point.edge_b(), to_world * point.edge_c()), way.direction));
  if (!(seen_area > 0)) return {};
  const float pdf = material.emitter_density * length(point.face_normal()) / seen_area;
  return {way.direction, way.length, radiance, clamp(pdf, FLT_MIN, FLT_MAX)};
}

template <TextureCode Form>
SK_HD SK_NOINLINE Arrival sample_emitters(const Frame* frame, Vec3f position, Vec2f u) {
  const CdfDraw which = draw_from(frame->emitter_cdf, frame->emitter_count, u.x);
  const Emitter emitter = frame->emitters[which.index];
  const CdfDraw triangle = draw_from(emitter.table.cdf, emitter.table.count, which.remainder);
  TrianglePoint point = TrianglePoint::on(load(frame->instances + emitter.instance),
                                          emitter.table.triangles[triangle.index]);
  const float root = sqrt(u.y);
  point.weights = {root * triangle.remainder, root * (1 - triangle.remainder)};

  // Aim just short of the surface, so that it does not shadow itself.
  const Vec3f target = point.instance.to_world * Vec4f(point.position(), 1);
  const Vec3f normal = unit(point.instance.normal_to_world * point.face_normal());
  const float height = dot(position - target, normal);
  const float clearance = rounding_along(point, normal);
  if (!(abs(height) > 2 * clearance)) return {};
  Arrival arrival = from_surface<Form>(point, target - position);
  arrival.distance *= 1 - clearance / abs(height);
  if (!point.material().opaque) arrival.radiance *= coverage_at<Form>(point);
  return arrival;
}

/// For a ray that hit an emissive triangle.
template <TextureCode Form>
SK_HD SK_NOINLINE Arrival meet_emitter(const Frame* frame, Ray ray, RayHit hit) {
  TrianglePoint point = TrianglePoint::on(load(frame->instances + hit.instance), hit.triangle);
  point.locate(to_object_space(load(frame->bvh.instances + hit.instance), ray));
  return from_surface<Form>(point, ray.direction * hit.t);
}

}  // namespace shadekiln
