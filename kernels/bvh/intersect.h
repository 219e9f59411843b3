// A ray against boxes and triangles, with no gap between neighbours.
#pragma once

#include "kernels/geometry/ray.h"
#include "kernels/scene/bvh_view.h"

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
/// decides. A ray exactly on an edge is moved a little along x and less along y, so that it meets
/// one of the triangles there and never two.
SK_HD inline float side_of(const Vec2f& p, const Vec2f& q) {
  const float left = unfused_product(p.x, q.y);
  const float right = unfused_product(p.y, q.x);
  if (left != right) return left - right;
  const float lost = std::fma(p.x, q.y, -left) - std::fma(p.y, q.x, -right);
  return lost != 0 ? lost : p.y != q.y ? p.y - q.y : q.x - p.x;
}

/// A ray prepared for the slab test.
struct BoxRay {
  /// 1 / direction, split by its sign. Multiplying by both picks a box's near and far sides with
  /// multiply-adds, which a GPU issues twice as fast as comparisons.
  Vec3f rising;
  Vec3f falling;
  Vec3f at_near;  ///< -origin / direction, with the origin moved so that the box grows
  Vec3f at_far;

  BoxRay() = default;
  SK_HD explicit BoxRay(const Ray& ray) {
    // Keeping the inverse finite avoids 0 × ∞ for a ray that is parallel to an axis.
    const float least = 0x1p-60F * max_magnitude(ray.direction);
    const auto invert = [&](float d) { return 1 / (abs(d) > least ? d : least); };
    const Vec3f inverse(invert(ray.direction.x), invert(ray.direction.y), invert(ray.direction.z));
    const Vec3f margin = glm::abs(inverse) * (kBoxMargin * max_magnitude(ray.origin));
    rising = {positive(inverse.x), positive(inverse.y), positive(inverse.z)};
    falling = inverse - rising;
    at_near = -ray.origin * inverse - margin;
    at_far = -ray.origin * inverse + margin;
  }

  /// Where the ray enters the box between `from`, which is not negative, and `to`; or infinity.
  [[nodiscard]] SK_HD float entry(const Box& box, float from, float to) const {
    const Vec3f near = box.low * rising + (box.high * falling + at_near);
    const Vec3f far = box.high * rising + (box.low * falling + at_far);
    // Floats that are not negative are ordered as their bits are, and Hopper compares three
    // integers at once.
    const auto bits = [](float value) { return bit_cast<int32_t>(value); };
    const int32_t enters = max(max(max(bits(near.x), bits(near.y)), bits(near.z)), bits(from));
    const int32_t leaves = min(min(min(bits(far.x), bits(far.y)), bits(far.z)), bits(to));
    return enters <= leaves ? bit_cast<float>(enters) : HUGE_VALF;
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
  const Vec2f shear = Vec2f(turned(ray.direction)) * -turned(prepared.rising + prepared.falling).z;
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
