// The steps of building a binary BVH by parallel locally-ordered clustering (Meister and Bittner
// 2018): sort the leaves along a Morton curve, then repeatedly join subtrees that are each other's
// best neighbours. collapse.h then makes it wide.
#pragma once

#include "kernels/exec/executor.h"
#include "kernels/geometry/mesh_view.h"
#include "kernels/scene/bvh_view.h"

namespace shadekiln {

struct alignas(16) BinaryNode {
  Box boxes[2];
  NodeRef children[2];
  /// `costs[i]` is the least total area of wide nodes with which this subtree fits into i + 1
  /// places.
  float costs[BvhNode::kWidth - 1];
};

/// The best way to share `places` between a node's children, each of which gets at least one.
struct PlaceSplit {
  int first_places;
  float cost;

  SK_HD static PlaceSplit best(const BinaryNode* nodes, const NodeRef (&children)[2], int places) {
    const auto cost_of = [&](NodeRef child, int count) {
      return child < 0 ? 0 : nodes[child].costs[count - 1];
    };
    PlaceSplit best{1, HUGE_VALF};
    for (int first = 1; first < places; ++first) {
      const float cost = cost_of(children[0], first) + cost_of(children[1], places - first);
      if (cost < best.cost) best = {first, cost};
    }
    return best;
  }
};

struct alignas(16) Subtree {
  Box box;
  NodeRef root;
  int height;
};

/// Fills `triangles`, and a leaf for each.
void make_triangle_leaves(const Executor& executor, const MeshView& mesh, BvhTriangle* triangles,
                          Subtree* leaves);

/// Writes each leaf's Morton code within `bounds`, and its position.
void code_leaves(const Executor& executor, const Subtree* leaves, uint32_t count, const Box& bounds,
                 uint64_t* codes, uint32_t* order);
void gather_leaves(const Executor& executor, const Subtree* leaves, const uint32_t* order,
                   uint32_t count, Subtree* sorted);

/// One round of joining.
struct JoinRound {
  Subtree* subtrees;
  uint32_t count;
  bool in_pairs;  ///< Join each with the next, good match or not: this halves the count.
  uint32_t* partners;
  uint32_t* absorbed;  ///< 1 for a subtree that joins an earlier one; then the running sum of that.
  Subtree* joined;
  BinaryNode* nodes;
  uint32_t first_node;
  uint64_t* tallest;  ///< Raised to the greatest height so far.

  /// The round after this one, which absorbed `merged` subtrees and left them this tall at most.
  [[nodiscard]] SK_HD JoinRound next(uint32_t merged, uint64_t height) const {
    const uint32_t left = count - merged;
    // Joining in pairs ends a round that stalls, and from then on bounds the height.
    uint64_t height_in_pairs = max<uint64_t>(height, 4);
    for (uint32_t rest = left; rest > 0; rest /= 2) ++height_in_pairs;
    return {joined,
            left,
            merged <= left / 32 || height_in_pairs >= kMaxBvhHeight,
            partners,
            absorbed,
            subtrees,
            nodes,
            first_node + merged,
            tallest};
  }
};

/// Fills `partners` and `absorbed`.
void choose_partners(const Executor& executor, const JoinRound& round);
/// Once `absorbed` is summed, writes the new nodes and the subtrees that are left.
void join_partners(const Executor& executor, const JoinRound& round);

/// At this many subtrees, one block is done sooner than rounds that the host must wait for.
inline constexpr uint32_t kFewSubtrees = 2048;

/// This round and all that follow. The last node made is the root.
void join_the_rest(const Executor& executor, const JoinRound& round);

}  // namespace shadekiln
