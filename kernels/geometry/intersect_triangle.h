// A ray against a triangle, with no gap between neighbours.
#pragma once

#include "kernels/geometry/ray.h"
#include "kernels/math/exact.h"

namespace shadekiln {

/// Has the sign of the cross product, or is 0.
SK_HD inline float rounded_side_of(const Vec2f& p, const Vec2f& q) {
  return unfused_product(p.x, q.y) - unfused_product(p.y, q.x);
}

/// Has exactly the sign of the cross product. Where the two products round alike, what they lost
/// decides. A ray exactly on an edge is moved a little along x and less along y, so that it meets
/// one of the triangles there and never two.
SK_HD inline float side_of(const Vec2f& p, const Vec2f& q) {
  if (const float side = rounded_side_of(p, q); side != 0) return side;
  const float product = unfused_product(p.x, q.y);
  const float lost = std::fma(p.x, q.y, -product) - std::fma(p.y, q.x, -product);
  return lost != 0 ? lost : p.y != q.y ? p.y - q.y : q.x - p.x;
}

struct TriangleHit {
  float t;  ///< NaN for a miss
  bool front;
};

/// The watertight test of Woop, Benthin and Wald 2013: shear space so that the ray is the z axis,
/// and see on which side of each edge the origin lies. A vertex lands on the same point in each of
/// its triangles, and an edge's test changes exactly its sign between the two that share it.
/// `inverse` is 1 over the ray's direction.
SK_HD inline TriangleHit intersect_triangle(const Ray& ray, const Vec3f& inverse, const Vec3f& a,
                                            const Vec3f& b, const Vec3f& c) {
  const Vec3f& d = ray.direction;
  const bool along_x = abs(d.x) > abs(d.y) && abs(d.x) > abs(d.z);
  const bool along_y = !along_x && abs(d.y) > abs(d.z);
  // As rows of a matrix, the shear also swaps the axes, which spares each corner its selects.
  const Vec3f shear = d * -(along_x ? inverse.x : along_y ? inverse.y : inverse.z);
  const Vec3f row_x = along_x   ? Vec3f(shear.y, 1, 0)
                      : along_y ? Vec3f(0, shear.z, 1)
                                : Vec3f(1, 0, shear.x);
  const Vec3f row_y = along_x   ? Vec3f(shear.z, 0, 1)
                      : along_y ? Vec3f(1, shear.x, 0)
                                : Vec3f(0, 1, shear.y);
  const auto project = [&](const Vec3f& corner) {
    const Vec3f p = corner - ray.origin;
    return Vec2f(ordered_dot(row_x, p), ordered_dot(row_y, p));
  };
  const Vec2f flat_a = project(a);
  const Vec2f flat_b = project(b);
  const Vec2f flat_c = project(c);
  Vec3f sides(rounded_side_of(flat_b, flat_c), rounded_side_of(flat_c, flat_a),
              rounded_side_of(flat_a, flat_b));
  if (sides.x == 0 || sides.y == 0 || sides.z == 0)
    sides = {side_of(flat_b, flat_c), side_of(flat_c, flat_a), side_of(flat_a, flat_b)};
  if ((max_component(sides) > 0) == (max_component(-sides) > 0)) return {NAN, false};

  // From the plane, which unlike a blend of the corners stays exact near a huge floor.
  const Vec3f normal = ordered_cross(b - a, c - a);
  const float facing = ordered_dot(normal, d);
  return {ordered_dot(normal, a - ray.origin) / facing, facing < 0};
}

}  // namespace shadekiln
