// Emissive triangles as a light. They shine from both sides.
#pragma once

#include "kernels/geometry/ray_origin.h"
#include "kernels/light/light_sampling.h"
#include "kernels/material/opacity.h"
#include "kernels/scene/batch_view.h"

namespace shadekiln {

/// What a point sends to a viewer who is `path` short of it.
template <bool Textured = true>
SK_HD inline LightSample from_emitter(const TrianglePoint& point, const Vec3f& path) {
  // Triangles are drawn by their area in the mesh's own space, which a transform stretches.
  const DirectionAndLength<float> way = direction_and_length(path);
  const glm::mat3 to_world = glm::mat3(point.instance.to_world) / way.length;
  const float seen_area =
      abs(dot(cross(to_world * point.edge_b(), to_world * point.edge_c()), way.direction));
  if (!(seen_area > 0)) return {};
  const float pdf = material_at(point).emitter_density * length(point.face_normal()) / seen_area;
  return {way.direction, way.length,
          Textured ? emission_at(point) : material_at(point).slots[kEmissionSlot],
          clamp(pdf, FLT_MIN, FLT_MAX)};
}

/// Without `Textured`, every emitter must be opaque and shine evenly.
template <bool Textured>
SK_HD inline LightSample sample_emitters(const Frame* frame, Vec3f position, Vec2f u) {
  const CdfSample which = sample_cdf(frame->emitter_cdf, frame->emitter_count, u.x);
  const Emitter emitter = frame->emitters[which.index];
  const CdfSample triangle = sample_cdf(emitter.table.cdf, emitter.table.count, which.remainder);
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
  LightSample incident = from_emitter<Textured>(point, target - position);
  incident.distance *= 1 - clearance / abs(height);
  if (Textured && !material_at(point).opaque) incident.radiance *= opacity_at(point);
  return incident;
}

/// Out of line, since it is long and few scenes need it.
SK_FLATTEN SK_HD SK_NOINLINE inline LightSample sample_textured_emitters(const Frame* frame,
                                                                         Vec3f position, Vec2f u) {
  return sample_emitters<true>(frame, position, u);
}

}  // namespace shadekiln
