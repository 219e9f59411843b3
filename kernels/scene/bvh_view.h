// The two-level bounding volume hierarchy: one tree for each mesh, and one over a scene's
// instances.
#pragma once

#include "kernels/math/vector.h"

namespace shadekiln {

struct Box {
  Vec3f low;
  Vec3f high;

  [[nodiscard]] SK_HD Box joined(const Box& other) const {
    return {{min(low.x, other.low.x), min(low.y, other.low.y), min(low.z, other.low.z)},
            {max(high.x, other.high.x), max(high.y, other.high.y), max(high.z, other.high.z)}};
  }

  [[nodiscard]] SK_HD float half_area() const {
    const Vec3f size = high - low;
    return size.x * size.y + size.z * (size.x + size.y);
  }
};

/// Boxes are grown by this share of their coordinates, and rays by this share of their origin's.
/// That is more than rounding can move a triangle, so no box hides a hit.
inline constexpr float kBoxMargin = 0x1p-20F;

SK_HD inline Box with_margin(const Box& box) {
  const float margin = kBoxMargin * max(max_magnitude(box.low), max_magnitude(box.high));
  return {box.low - margin, box.high + margin};
}

/// An inner node's index, or the complement of a leaf's: a triangle, or an instance.
using NodeRef = int32_t;

/// A visit reads one 64-byte line, and tests both children.
struct alignas(16) BvhNode {
  Box left_box;
  Box right_box;
  NodeRef left;
  NodeRef right;
};

/// The builder keeps to this, whatever the input, so that a traversal's stack cannot overflow.
inline constexpr int kMaxBvhHeight = 48;

struct alignas(16) BvhTriangle {
  Vec3f a;
  Vec3f b;
  Vec3f c;
};

struct MeshBvh {
  const BvhNode* nodes;
  const BvhTriangle* triangles;  ///< In the mesh's order.
  NodeRef root;
};

struct alignas(16) BvhInstance {
  glm::mat3 to_object;
  Vec3f origin;  ///< The mesh's, in the world
  MeshBvh mesh;
};

struct SceneBvh {
  const BvhNode* nodes;
  const BvhInstance* instances;
  NodeRef root;
};

}  // namespace shadekiln
