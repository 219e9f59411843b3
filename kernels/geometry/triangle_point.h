#pragma once

#include "kernels/exec/memory.h"
#include "kernels/geometry/instance.h"
#include "kernels/geometry/ray.h"

namespace shadekiln {

/// A point on a triangle, in its mesh's own space.
struct TrianglePoint {
  Instance instance;
  Triangle triangle;
  Vertex a;
  Vertex b;
  Vertex c;
  Vec2f weights;    ///< Of b and c
  bool was_inside;  ///< Whether `locate` found them within the triangle.

  SK_HD static TrianglePoint on(const Instance& instance, uint32_t index) {
    const Triangle t = load(instance.mesh.triangles + index);
    const Vertex* vertices = instance.mesh.vertices;
    return {instance, t,   load(vertices + t.a), load(vertices + t.b), load(vertices + t.c),
            Vec2f(0), true};
  }

  [[nodiscard]] SK_HD Vec3f edge_b() const { return b.position - a.position; }
  [[nodiscard]] SK_HD Vec3f edge_c() const { return c.position - a.position; }
  /// Towards the front, and twice the area long.
  [[nodiscard]] SK_HD Vec3f face_normal() const { return cross(edge_b(), edge_c()); }

  /// The weights of b and c where a line meets the triangle's plane (Möller and Trumbore 1997).
  /// `from_a` is any point of the line, less a.
  [[nodiscard]] SK_HD Vec2f weights_along(const Vec3f& from_a, const Vec3f& direction) const {
    const Vec3f moment = cross(from_a, direction);
    return Vec2f(-dot(moment, edge_c()), dot(moment, edge_b())) *
           reciprocal(dot(direction, face_normal()));
  }

  /// Sets the weights to where a ray hit. Snapping can put that just outside the triangle; it is
  /// then mirrored back in, which unlike the edge itself lies clear of the neighbouring face.
  SK_HD void locate(const Ray& ray) { locate_along({ray.origin, unit(ray.direction)}); }

  /// The same, for a direction that is known to be far from f32's limits.
  SK_HD void locate_along(const Ray& ray) {
    const Vec2f found = weights_along(ray.origin - a.position, ray.direction);
    weights = {saturate(abs(found.x)), saturate(abs(found.y))};
    const float total = weights.x + weights.y;
    if (total > 1) weights *= (2 - total) * reciprocal(total);
    was_inside = weights == found;
  }

  [[nodiscard]] SK_HD Vec3f position() const { return blend(a.position, b.position, c.position); }

  template <class Value>
  [[nodiscard]] SK_HD Value blend(const Value& at_a, const Value& at_b, const Value& at_c) const {
    return at_a + (at_b - at_a) * weights.x + (at_c - at_a) * weights.y;
  }

  template <class Value>
  [[nodiscard]] SK_HD Value blend(const Value* per_vertex) const {
    return blend(per_vertex[triangle.a], per_vertex[triangle.b], per_vertex[triangle.c]);
  }

  [[nodiscard]] SK_HD Vec2f uv_change(const Vec2f& weight_change) const {
    return Vec2f(b.u - a.u, b.v - a.v) * weight_change.x +
           Vec2f(c.u - a.u, c.v - a.v) * weight_change.y;
  }

  [[nodiscard]] SK_HD Vec2f uv() const { return Vec2f(a.u, a.v) + uv_change(weights); }
};

}  // namespace shadekiln
