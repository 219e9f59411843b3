// Where rays that leave a surface start, so that it neither shadows itself nor lets light through,
// at any scale.
#pragma once

#include "kernels/geometry/triangle_point.h"

namespace shadekiln {

/// How far rounding may put a triangle's points from where the tracer finds them, along a
/// world-space normal. Bounding each axis apart keeps this tiny for a huge floor.
SK_HD inline float rounding_along(const TrianglePoint& point, const Vec3f& normal) {
  const Vec3f reach =
      glm::abs(point.a.position) + glm::abs(point.edge_b()) + glm::abs(point.edge_c());
  const glm::mat4x3& m = point.instance.to_world;
  const Vec3f world = glm::abs(m[0]) * reach.x + glm::abs(m[1]) * reach.y +
                      glm::abs(m[2]) * reach.z + glm::abs(m[3]);
  return 0x1p-20F * dot(world, glm::abs(normal));
}

struct RayOrigin {
  Vec3f position;     ///< On the triangle's plane
  float clearance;    ///< Just more than rounding could have moved that plane
  Vec3f lift;         ///< Up to the curved surface that the vertex normals describe
  Vec3f face_normal;  ///< On the viewer's side
  int instance;
  bool front;
  bool is_camera_point = false;  ///< The first vertex of a path

  /// `ray` reached `point` at `t`, in the mesh's space; `travelled` is that distance in the world.
  SK_HD static RayOrigin from(const TrianglePoint& point, const Ray& ray, const RayHit& hit,
                              const Vec3f& face_normal, float travelled) {
    const glm::mat3 to_world(point.instance.to_world);
    const Vec3f normal = unit(point.face_normal());
    // The ray places the point better than its weights do on a huge triangle.
    Vec3f p = point.was_inside ? ray.at(hit.t) : point.position();
    p -= normal * dot(p - point.a.position, normal);
    const float clearance = rounding_along(point, face_normal) + 0x1p-22F * travelled;

    // Hanika 2021, "Hacking the Shadow Terminator": rise to each corner's tangent plane.
    const Vec3f outward = dot(normal, ray.direction) < 0 ? normal : -normal;
    const auto rise = [&](const Vertex& corner) {
      const Vec3f n = dot(corner.normal, outward) < 0 ? -corner.normal : corner.normal;
      return n * positive(dot(corner.position - p, n));
    };
    return {to_world * p + point.instance.to_world[3],
            clearance,
            to_world * point.blend(rise(point.a), rise(point.b), rise(point.c)),
            face_normal,
            hit.instance,
            hit.front};
  }

  /// Just off the surface: on the viewer's side, and on the other.
  [[nodiscard]] SK_HD Vec3f outside() const { return position + face_normal * clearance; }
  [[nodiscard]] SK_HD Vec3f inside() const { return position - face_normal * clearance; }

  /// For light that is reflected. Only grazing rays are lifted, which leaves contact shadows where
  /// they are.
  [[nodiscard]] SK_HD Vec3f above(const Vec3f& direction) const {
    return outside() + lift * saturate(2 - 4 * dot(direction, face_normal));
  }

  [[nodiscard]] SK_HD Vec3f on_side_of(const Vec3f& direction) const {
    return dot(direction, face_normal) > 0 ? outside() : inside();
  }

  /// A shadow ray to a light with a position ends here: just short of it, since it may lie in a
  /// wall.
  static constexpr float kShortOfLight = 1 - 0x1p-13F;

  /// From `start` to a light that is `distance` from the surface along the unit vector `direction`.
  [[nodiscard]] SK_HD RayQuery shadow_ray(const Vec3f& start, const Vec3f& direction,
                                          float distance) const {
    if (distance == FLT_MAX) return {{start, direction}};
    return {{start, direction * distance + (position - start)}, 0, kShortOfLight};
  }
};

}  // namespace shadekiln
