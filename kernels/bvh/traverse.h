// One ray's way through a BVH, a step at a time, so that a kernel can keep its lanes in step.
#pragma once

#include "kernels/bvh/intersect_node.h"
#include "kernels/geometry/intersect_triangle.h"

namespace shadekiln {

/// A triangle that a ray meets within its stretch.
struct Candidate {
  RayHit hit;
  BvhTriangle triangle;
  Ray object_ray;
};

/// The nodes still to visit, of both levels.
struct TraversalStack {
  NodeRef nodes[2 * (BvhNode::kWidth - 1) * kMaxBvhHeight + 4];
};

enum class ChildOrder : uint8_t {
  kAny,          ///< For a ray that stops at any hit, or wants them all
  kFrontToBack,  ///< For one that wants the nearest
};

template <ChildOrder Order>
class Traversal {
 public:
  SK_HD explicit Traversal(TraversalStack& stack) : stack_(stack.nodes) { stack_[0] = kDone; }

  /// The scene must have an instance.
  SK_HD void start(const SceneBvh* scene, const RayQuery& query,
                   int ignored_instance = kNoInstance) {
    scene_ = scene;
    ignored_instance_ = ignored_instance;
    begin(query);
    node_ = scene->instance_count == 1 ? ~0 : 0;
    change_level();
  }

  /// Through one mesh, with the ray in its space.
  SK_HD void start(const MeshBvh& mesh, const RayQuery& query) {
    begin(query);
    instance_ = 0;
    ray_ = query.ray;
    box_ray_ = BoxRay(ray_);
    enter_mesh(mesh);
  }

  // Exactly one of these three holds.
  [[nodiscard]] SK_HD bool is_at_node() const { return node_ >= 0; }
  [[nodiscard]] SK_HD bool is_at_leaf() const { return node_ < 0 && node_ != kDone; }
  [[nodiscard]] SK_HD bool is_done() const { return node_ == kDone; }

  SK_HD void visit_node() {
    const NodeEntries entries = intersect_node(nodes_, node_, box_ray_, from_, to_);
    const BvhNode::Children children = load(&nodes_[node_].children);
    // The nearest child comes next, and the others wait in any order.
    int32_t nearest = INT32_MAX;
    node_ = kNone;
    const auto consider = [&](int i) {
      const bool goes_next =
          entries.met[i] &&
          (Order == ChildOrder::kAny ? node_ == kNone : entries.bits[i] < nearest);
      const NodeRef waits = goes_next ? node_ : children.at[i];
      push_if(entries.met[i] && node_ != kNone, waits);
      node_ = goes_next ? children.at[i] : node_;
      nearest = goes_next ? entries.bits[i] : nearest;
    };
    consider(0);
    consider(1);
    consider(2);
    consider(3);
    if (node_ == kNone) node_ = pop();
  }

  /// Enters or leaves an instance, or tests a triangle and calls `on_hit(candidate)`. That may call
  /// `shorten` or `stop`.
  template <class OnHit>
  SK_HD void visit_leaf(const OnHit& on_hit) {
    if (instance_ != kNoInstance && node_ != kLeaveInstance) {
      const auto index = static_cast<uint32_t>(~node_);
      const BvhTriangle triangle = load(triangles_ + index);
      const TriangleHit found =
          intersect_triangle(ray_, box_ray_.inverse, triangle.a, triangle.b, triangle.c);
      if (found.t > from_ && found.t < to_)
        on_hit(Candidate{{found.t, instance_, index, found.front}, triangle, ray_});
      node_ = pop();
      if (node_ != kLeaveInstance) return;
    }
    if (node_ == kLeaveInstance) node_ = pop();
    change_level();
  }

  /// All the steps that are left.
  template <class OnHit>
  SK_HD void finish(const OnHit& on_hit) {
    while (!is_done()) {
      // Lanes wait for each other after this, and then test their triangles together (Aila and
      // Laine 2009).
      while (is_at_node()) visit_node();
      if (!is_done()) visit_leaf(on_hit);
    }
  }

  /// From now on, only hits before `t` count, or those that could tie with one there.
  SK_HD void shorten(float t) { to_ = min(t * (1 + 0x1p-17F), to_); }
  SK_HD void stop() { depth_ = 1; }

 private:
  // These look like leaves, so that they end a descent.
  static constexpr NodeRef kDone = INT32_MIN;
  static constexpr NodeRef kLeaveInstance = INT32_MIN + 1;
  static constexpr NodeRef kNone = INT32_MIN + 2;

  SK_HD void push_if(bool condition, NodeRef node) {
#ifdef __CUDA_ARCH__
    if (condition) stack_[depth_++] = node;
#else
    stack_[depth_] = node;  // A branch here would be mispredicted half of the time.
    depth_ += condition ? 1 : 0;
#endif
  }
  SK_HD NodeRef pop() { return stack_[--depth_]; }

  SK_HD void begin(const RayQuery& query) {
    world_ray_ = query.ray;
    from_ = query.from;
    to_ = query.to;
    depth_ = 1;
  }

  /// At a node of the scene's tree, or into the instance that a leaf of it names.
  SK_HD void change_level() {
    if (node_ < 0 && ~node_ == ignored_instance_) node_ = pop();
    if (node_ == kDone) return;
    if (node_ >= 0) {
      instance_ = kNoInstance;
      nodes_ = scene_->nodes;
      ray_ = world_ray_;
    } else {
      instance_ = ~node_;
      const BvhInstance entered = load(scene_->instances + instance_);
      ray_ = entered.to_object_space(world_ray_);
      push_if(depth_ > 1, kLeaveInstance);
      enter_mesh(entered.mesh);
    }
    box_ray_ = BoxRay(ray_);
  }

  SK_HD void enter_mesh(const MeshBvh& mesh) {
    static_assert(MeshBvh::kMostWithoutNodes == 2);
    nodes_ = mesh.nodes;
    triangles_ = mesh.triangles;
    node_ = mesh.triangle_count > MeshBvh::kMostWithoutNodes ? 0 : ~0;
    push_if(mesh.triangle_count == 2, ~1);
  }

  NodeRef* stack_;
  int depth_ = 1;
  NodeRef node_ = kDone;
  const SceneBvh* scene_ = nullptr;
  Ray world_ray_{};
  float from_ = 0;
  float to_ = 0;
  int ignored_instance_ = kNoInstance;

  // The level that is being traversed
  int instance_ = kNoInstance;
  const BvhNode* nodes_ = nullptr;
  const BvhTriangle* triangles_ = nullptr;
  Ray ray_{};
  BoxRay box_ray_{};
};

/// The nearest of the hits for which `counts(candidate)` holds. `tree` is a scene's or a mesh's.
template <class Tree, class Counts>
SK_HD inline RayHit nearest_hit(const Tree& tree, const RayQuery& query, const Counts& counts) {
  TraversalStack stack;
  Traversal<ChildOrder::kFrontToBack> traversal(stack);
  traversal.start(tree, query);
  RayHit nearest;
  traversal.finish([&](const Candidate& candidate) {
    if (!is_nearer(candidate.hit, nearest) || !counts(candidate)) return;
    nearest = candidate.hit;
    traversal.shorten(nearest.t);
  });
  return nearest;
}

}  // namespace shadekiln
