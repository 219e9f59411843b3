// A ray against the four boxes of a node.
#pragma once

#ifndef __CUDA_ARCH__
#include <xmmintrin.h>
#endif

#include "kernels/exec/memory.h"
#include "kernels/scene/bvh_view.h"

namespace shadekiln {

/// A ray prepared for the slab test.
struct BoxRay {
  Vec3f inverse;  ///< 1 / direction
  Vec3f at_near;  ///< -origin / direction, with the origin moved so that the box grows
  Vec3f at_far;
  Vec3<uint32_t> near_side;  ///< Which of a node's six sides it meets first

  BoxRay() = default;
  SK_HD explicit BoxRay(const Ray& ray) {
    // Keeping the inverse finite avoids 0 × ∞ for a ray that is parallel to an axis.
    const float least = max(0x1p-60F * max_magnitude(ray.direction), FLT_MIN);
    const float margin = kBoxMargin * max_magnitude(ray.origin);
    SK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      inverse[axis] = reciprocal(abs(ray.direction[axis]) > least ? ray.direction[axis] : least);
      at_near[axis] = -ray.origin[axis] * inverse[axis] - margin * abs(inverse[axis]);
      at_far[axis] = -ray.origin[axis] * inverse[axis] + margin * abs(inverse[axis]);
      near_side[axis] = 2 * axis + (inverse[axis] < 0 ? 1 : 0);
    }
  }
};

/// Where a ray enters each child's box. Floats that are not negative are ordered as their bits are,
/// and Hopper compares three integers at once.
struct NodeEntries {
  int32_t bits[BvhNode::kWidth];
  bool met[BvhNode::kWidth];
};

/// Between `from`, which is not negative, and `to`.
SK_HD inline NodeEntries intersect_node(const BvhNode* nodes, uint32_t node, const BoxRay& ray,
                                        float from, float to) {
  constexpr uint32_t kPlanesInNode = sizeof(BvhNode) / sizeof(BvhNode::Planes);
  const auto planes = [&](int axis, uint32_t far) {
    return reinterpret_cast<const BvhNode::Planes*>(nodes) +
           ((node * kPlanesInNode + ray.near_side[axis]) ^ far);
  };
  NodeEntries entries;
#ifdef __CUDA_ARCH__
  Vec3<int32_t> enters[BvhNode::kWidth];
  Vec3<int32_t> leaves[BvhNode::kWidth];
  SK_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const BvhNode::Planes near = load(planes(axis, 0));
    const BvhNode::Planes far = load(planes(axis, 1));
    SK_UNROLL
    for (int i = 0; i < BvhNode::kWidth; ++i) {
      enters[i][axis] = bit_cast<int32_t>(near.at[i] * ray.inverse[axis] + ray.at_near[axis]);
      leaves[i][axis] = bit_cast<int32_t>(far.at[i] * ray.inverse[axis] + ray.at_far[axis]);
    }
  }
  SK_UNROLL
  for (int i = 0; i < BvhNode::kWidth; ++i) {
    entries.bits[i] =
        max(__vimax3_s32(enters[i].x, enters[i].y, enters[i].z), bit_cast<int32_t>(from));
    entries.met[i] = entries.bits[i] <= min(__vimin3_s32(leaves[i].x, leaves[i].y, leaves[i].z),
                                            bit_cast<int32_t>(to));
  }
#else
  __m128 enters = _mm_set1_ps(from);
  __m128 leaves = _mm_set1_ps(to);
  const auto clip = [&](int axis) {
    const auto crossings = [&](uint32_t far, float start) {
      return _mm_add_ps(
          _mm_mul_ps(_mm_load_ps(planes(axis, far)->at), _mm_set1_ps(ray.inverse[axis])),
          _mm_set1_ps(start));
    };
    enters = _mm_max_ps(crossings(0, ray.at_near[axis]), enters);
    leaves = _mm_min_ps(crossings(1, ray.at_far[axis]), leaves);
  };
  clip(0);
  clip(1);
  clip(2);
  std::memcpy(entries.bits, &enters, sizeof(enters));
  const int mask = _mm_movemask_ps(_mm_cmple_ps(enters, leaves));
  SK_UNROLL
  for (int i = 0; i < BvhNode::kWidth; ++i) entries.met[i] = (mask >> i & 1) != 0;
#endif
  return entries;
}

}  // namespace shadekiln
