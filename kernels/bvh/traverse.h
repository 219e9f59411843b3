// Finds what a ray hits in a scene.
#pragma once

#include "kernels/bvh/intersect.h"
#include "kernels/exec/memory.h"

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

struct EveryHitCounts {
  SK_HD bool operator()(const RayHit& /*hit*/) const { return true; }
};

/// The nodes still to visit, of both levels.
class TraversalStack {
 public:
  /// These look like leaves, so that they end a descent.
  static constexpr NodeRef kDone = INT32_MIN;
  static constexpr NodeRef kStoppedEarly = INT32_MIN + 1;
  static constexpr NodeRef kLeaveInstance = INT32_MIN + 2;

  TraversalStack() = default;
  SK_HD explicit TraversalStack(NodeRef* storage) : top_(storage) { push(kDone); }

  SK_HD void push(NodeRef node) { *top_++ = node; }
  SK_HD NodeRef pop() { return *--top_; }

  /// From an inner node to the next one to visit: its nearer child, if the ray meets either.
  SK_HD NodeRef step(const BvhNode* nodes, NodeRef node, const BoxRay& ray, float from, float to) {
    const BvhNode pair = load(nodes + node);
    const float left = ray.entry(pair.left_box, from, to);
    const float right = ray.entry(pair.right_box, from, to);
    node = right < left ? pair.right : pair.left;
    if (max(left, right) < HUGE_VALF) push(right < left ? pair.left : pair.right);
    if (min(left, right) == HUGE_VALF) node = pop();
    return node;
  }

 private:
  NodeRef* top_ = nullptr;
};

/// One ray's way through a scene, a step at a time.
class Traversal {
 public:
  using Storage = NodeRef[2 * kMaxBvhHeight + 2];

  Traversal() = default;
  /// The scene must have an instance.
  SK_HD Traversal(const SceneBvh& scene, const RayQuery& query, Storage& storage)
      : scene_(scene),
        query_(query),
        stack_(storage),
        to_(query.to),
        node_(query.only_instance == kNoInstance ? scene.root : ~query.only_instance) {
    change_level();
  }

  [[nodiscard]] SK_HD bool is_done() const { return node_ <= kStoppedEarly; }
  [[nodiscard]] SK_HD bool is_at_inner_node() const { return node_ >= 0; }
  [[nodiscard]] SK_HD const RayHit& nearest() const { return nearest_; }

  /// Whether an any-hit ray ended at its hit, with some of the scene unsearched.
  [[nodiscard]] SK_HD bool stopped_early() const { return node_ == kStoppedEarly; }
  /// After that, looks for another hit. If there is none, the last one stands.
  SK_HD void go_on() { node_ = stack_.pop(); }

  /// From an inner node.
  SK_HD void descend() { node_ = stack_.step(nodes_, node_, prepared_, query_.from, to_); }

  /// From anywhere else: tests a triangle, or enters or leaves an instance.
  template <class Counts = EveryHitCounts>
  SK_HD void pass_leaf(const Counts& counts = {}) {
    if (instance_ != kNoInstance && node_ != kLeaveInstance) {
      const TriangleHit found = intersect_triangle(ray_, prepared_, load(triangles_ + ~node_));
      const RayHit hit{found.t, instance_, static_cast<uint32_t>(~node_), found.front};
      if (hit.t > query_.from && hit.t < query_.to &&
          (query_.any_hit || is_nearer(hit, nearest_)) && counts(hit)) {
        nearest_ = hit;
        node_ = kStoppedEarly;
        if (query_.any_hit) return;
        to_ = min(hit.t * (1 + 0x1p-17F), query_.to);
      }
      node_ = stack_.pop();
      if (node_ != kLeaveInstance) return;
    }
    if (node_ == kLeaveInstance) node_ = stack_.pop();
    change_level();
  }

 private:
  static constexpr NodeRef kDone = TraversalStack::kDone;
  static constexpr NodeRef kStoppedEarly = TraversalStack::kStoppedEarly;
  static constexpr NodeRef kLeaveInstance = TraversalStack::kLeaveInstance;

  /// At a node of the scene's tree, or into the instance that a leaf of it names.
  SK_HD void change_level() {
    if (node_ < 0 && ~node_ == query_.ignored_instance) node_ = stack_.pop();
    if (node_ == kDone) return;
    if (node_ >= 0) {
      instance_ = kNoInstance;
      nodes_ = scene_.nodes;
      ray_ = query_.ray;
    } else {
      instance_ = ~node_;
      const BvhInstance entered = load(scene_.instances + instance_);
      nodes_ = entered.mesh.nodes;
      triangles_ = entered.mesh.triangles;
      ray_ = to_object_space(entered, query_.ray);
      stack_.push(kLeaveInstance);
      node_ = entered.mesh.root;
    }
    prepared_ = BoxRay(ray_);
  }

  SceneBvh scene_{};
  RayQuery query_{};
  TraversalStack stack_;
  float to_ = 0;
  NodeRef node_ = kDone;
  RayHit nearest_{FLT_MAX, kNoInstance, 0, false};

  // The level that is being traversed
  int instance_ = kNoInstance;
  const BvhNode* nodes_ = nullptr;
  const BvhTriangle* triangles_ = nullptr;
  Ray ray_{};
  BoxRay prepared_{};
};

/// The scene must have an instance.
template <class Counts = EveryHitCounts>
SK_HD inline RayHit trace_ray(const SceneBvh& scene, const RayQuery& query,
                              const Counts& counts = {}) {
  Traversal::Storage stack;
  Traversal traversal(scene, query, stack);
  while (!traversal.is_done()) {
    // Lanes wait for each other after this, and then test their triangles together (Aila and Laine
    // 2009).
    while (traversal.is_at_inner_node()) traversal.descend();
    if (!traversal.is_done()) traversal.pass_leaf(counts);
  }
  return traversal.nearest();
}

}  // namespace shadekiln
