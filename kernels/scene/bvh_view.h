// The two-level bounding volume hierarchy: one tree for each mesh, and one over a scene's
// instances.
#pragma once

#include "kernels/geometry/box.h"
#include "kernels/geometry/ray.h"
#include "kernels/math/exact.h"

namespace shadekiln {

/// An inner node's index, or the complement of a leaf's: a triangle, or an instance.
using NodeRef = int32_t;

/// Four children. Their boxes are not quantised: without ray-tracing cores a GPU runs out of
/// instructions before it runs out of cache.
struct alignas(16) BvhNode {
  static constexpr int kWidth = 4;

  struct alignas(16) Planes {
    float at[kWidth];
  };
  struct alignas(16) Children {
    NodeRef at[kWidth];
  };

  Planes sides[3][2];  ///< For each axis, the low and the high. An empty place has them reversed.
  Children children;
  Children padding;  ///< To one cache line
};

/// The builder keeps to this, whatever the input, so that a traversal's stack cannot overflow.
inline constexpr int kMaxBvhHeight = 48;

struct alignas(16) BvhTriangle {
  Vec3f a;
  Vec3f b;
  Vec3f c;
  uint32_t material = 0;
};

struct MeshBvh {
  /// Testing so few triangles costs less than a node would.
  static constexpr uint32_t kMostWithoutNodes = 2;

  const BvhNode* nodes;          ///< The root comes first.
  const BvhTriangle* triangles;  ///< In the mesh's order
  uint32_t triangle_count;
};

struct alignas(16) BvhInstance {
  glm::mat3 to_object;
  Vec3f origin;  ///< The mesh's, in the world
  MeshBvh mesh;

  [[nodiscard]] SK_HD Ray to_object_space(const Ray& ray) const {
    return {ordered_product(to_object, ray.origin - origin),
            ordered_product(to_object, ray.direction)};
  }
};

struct SceneBvh {
  const BvhNode* nodes;  ///< None for a single instance
  const BvhInstance* instances;
  uint32_t instance_count;
};

}  // namespace shadekiln
