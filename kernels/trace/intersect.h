// A ray against boxes and triangles, with no gap between neighbours.
#pragma once

#include "kernels/scene/bvh_view.h"
#include "kernels/scene/ray.h"

namespace shadekiln {

/// A product that is never fused into an addition.
SK_HD inline float unfused_product(float a, float b) {
#ifdef __CUDA_ARCH__
  return __fmul_rn(a, b);
#else
  return a * b;
#endif
}

/// a × b + c, rounded in the same way wherever it is called. A baseline x86 has no fused
/// instruction.
SK_HD inline float multiply_add(float a, float b, float c) {
#ifdef __CUDA_ARCH__
  return __fmaf_rn(a, b, c);
#else
  return a * b + c;
#endif
}

/// Has exactly the sign of the cross product. Where the two products round alike, what they lost
/// decides.
SK_HD inline float side_of(const Vec2f& p, const Vec2f& q) {
  const float left = unfused_product(p.x, q.y);
  const float right = unfused_product(p.y, q.x);
  return left != right ? left - right : std::fma(p.x, q.y, -left) - std::fma(p.y, q.x, -right);
}

/// A ray prepared for the slab test.
struct BoxRay {
  Vec3f inverse;
  Vec3f at_low;  ///< -origin / direction, with the origin moved so that the box grows
  Vec3f at_high;

  SK_HD explicit BoxRay(const Ray& ray) {
    // Keeping the inverse finite avoids 0 × ∞ for a ray that is parallel to an axis.
    const float least = 0x1p-60F * max_magnitude(ray.direction);
    const auto invert = [&](float d) { return 1 / (abs(d) > least ? d : least); };
    const float margin = kBoxMargin * max_magnitude(ray.origin);
    inverse = {invert(ray.direction.x), invert(ray.direction.y), invert(ray.direction.z)};
    at_low = -(ray.origin + margin) * inverse;
    at_high = -(ray.origin - margin) * inverse;
  }

  /// Where the ray enters the box between `from` and `to`, or infinity.
  [[nodiscard]] SK_HD float entry(const Box& box, float from, float to) const {
    const Vec3f a = box.low * inverse + at_low;
    const Vec3f b = box.high * inverse + at_high;
    const float enters = max(max(min(a.x, b.x), min(a.y, b.y)), max(min(a.z, b.z), from));
    const float leaves = min(min(max(a.x, b.x), max(a.y, b.y)), min(max(a.z, b.z), to));
    return enters <= leaves ? enters : HUGE_VALF;
  }
};

struct TriangleHit {
  float t;  ///< NaN for a miss
  bool front;
};

/// The watertight test of Woop, Benthin and Wald 2013: shear space so that the ray is the z axis,
/// and see on which side of each edge the origin lies. A vertex lands on the same point in each of
/// its triangles, and an edge's test changes exactly its sign between the two that share it.
SK_HD inline TriangleHit intersect_triangle(const Ray& ray, const BoxRay& prepared,
                                            const BvhTriangle& triangle) {
  const Vec3f size = glm::abs(ray.direction);
  const bool along_x = size.x > size.y && size.x > size.z;
  const bool along_y = !along_x && size.y > size.z;
  const auto turned = [&](const Vec3f& v) {
    return along_x ? Vec3f(v.y, v.z, v.x) : along_y ? Vec3f(v.z, v.x, v.y) : v;
  };
  const Vec2f shear = Vec2f(turned(ray.direction)) * -turned(prepared.inverse).z;
  const auto project = [&](const Vec3f& corner) {
    const Vec3f p = turned(corner - ray.origin);
    return Vec2f(multiply_add(shear.x, p.z, p.x), multiply_add(shear.y, p.z, p.y));
  };
  const Vec2f a = project(triangle.a);
  const Vec2f b = project(triangle.b);
  const Vec2f c = project(triangle.c);
  const Vec3f sides(side_of(b, c), side_of(c, a), side_of(a, b));
  if ((max_component(sides) > 0) == (max_component(-sides) > 0)) return {NAN, false};

  // From the plane, which unlike a blend of the corners stays exact near a huge floor.
  const Vec3f normal = cross(triangle.b - triangle.a, triangle.c - triangle.a);
  const float facing = dot(normal, ray.direction);
  return {dot(normal, triangle.a - ray.origin) / facing, facing < 0};
}

}  // namespace shadekiln
