// Finds what a ray hits in a scene.
#pragma once

#include "kernels/trace/intersect.h"

namespace shadekiln {

inline constexpr int kNoInstance = -1;

struct RayQuery {
  Ray ray;
  float from = 0;  ///< Hits lie strictly between these.
  float to = FLT_MAX;
  bool any_hit = false;             ///< Stop at the first hit found, which need not be the nearest.
  int only_instance = kNoInstance;  ///< If set, everything else is ignored.
  int ignored_instance = kNoInstance;
};

struct RayHit {
  float t;
  int instance;
  uint32_t triangle;  ///< In its mesh
  bool front;

  [[nodiscard]] SK_HD bool missed() const { return instance == kNoInstance; }
};

SK_HD inline Ray to_object_space(const BvhInstance& instance, const Ray& ray) {
  return {instance.to_object * (ray.origin - instance.origin), instance.to_object * ray.direction};
}

/// As in the rasteriser, a front face wins a near tie, and then the lower triangle number.
SK_HD inline bool is_nearer(const RayHit& a, const RayHit& b) {
  const auto rank = [](const RayHit& hit) { return hit.front ? hit.t * (1 - 0x1p-18F) : hit.t; };
  if (rank(a) != rank(b)) return rank(a) < rank(b);
  return a.instance != b.instance ? a.instance < b.instance : a.triangle < b.triangle;
}

/// The nodes still to visit, of both levels.
class TraversalStack {
 public:
  /// These two look like leaves, so that they end a descent.
  static constexpr NodeRef kDone = INT32_MIN;
  static constexpr NodeRef kLeaveInstance = INT32_MIN + 1;

  SK_HD explicit TraversalStack(NodeRef* storage) : top_(storage) { push(kDone); }
  SK_HD void push(NodeRef node) { *top_++ = node; }
  SK_HD NodeRef pop() { return *--top_; }

  /// Goes down to the next leaf, nearer child first. Lanes wait here for each other, and then test
  /// their triangles together (Aila and Laine 2009).
  SK_HD NodeRef descend(const BvhNode* nodes, NodeRef node, const BoxRay& ray, float from,
                        float to) {
    while (node >= 0) {
      const BvhNode pair = load(nodes + node);
      const float left = ray.entry(pair.left_box, from, to);
      const float right = ray.entry(pair.right_box, from, to);
      node = right < left ? pair.right : pair.left;
      if (max(left, right) < HUGE_VALF) push(right < left ? pair.left : pair.right);
      else if (min(left, right) == HUGE_VALF) node = pop();
    }
    return node;
  }

 private:
  NodeRef* top_;
};

struct EveryHitCounts {
  SK_HD bool operator()(const RayHit& /*hit*/) const { return true; }
};

/// The scene must have an instance.
template <class Counts = EveryHitCounts>
SK_HD inline RayHit trace_ray(const SceneBvh& scene, const RayQuery& query,
                              const Counts& counts = {}) {
  NodeRef storage[2 * kMaxBvhHeight + 2];
  TraversalStack stack(storage);
  RayHit nearest{FLT_MAX, kNoInstance, 0, false};
  float to = query.to;

  // The level that is being traversed: at first the scene's.
  int instance = kNoInstance;
  Ray ray = query.ray;
  BoxRay prepared(ray);
  MeshBvh tree{scene.nodes, nullptr,
               query.only_instance == kNoInstance ? scene.root : ~query.only_instance};

  for (NodeRef node = tree.root;;) {
    node = stack.descend(tree.nodes, node, prepared, query.from, to);

    if (node == TraversalStack::kDone) return nearest;
    if (instance != kNoInstance && node != TraversalStack::kLeaveInstance) {
      const TriangleHit found = intersect_triangle(ray, prepared, load(tree.triangles + ~node));
      const RayHit hit{found.t, instance, static_cast<uint32_t>(~node), found.front};
      if (hit.t > query.from && hit.t < query.to && is_nearer(hit, nearest) && counts(hit)) {
        nearest = hit;
        if (query.any_hit) return nearest;
        to = min(hit.t * (1 + 0x1p-17F), query.to);
      }
      node = stack.pop();
      if (node != TraversalStack::kLeaveInstance) continue;
    }

    if (node == TraversalStack::kLeaveInstance) node = stack.pop();
    if (node < 0 && ~node == query.ignored_instance) node = stack.pop();
    if (node == TraversalStack::kDone) return nearest;
    if (node >= 0) {
      instance = kNoInstance;
      tree.nodes = scene.nodes;
      ray = query.ray;
    } else {
      instance = ~node;
      const BvhInstance entered = load(scene.instances + instance);
      tree = entered.mesh;

      ray = to_object_space(entered, query.ray);
      stack.push(TraversalStack::kLeaveInstance);
      node = tree.root;
    }
    prepared = BoxRay(ray);
  }
}

}  // namespace shadekiln
