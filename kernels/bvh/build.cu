#include "kernels/bvh/build.h"
#include "kernels/exec/atomics.h"
#include "kernels/exec/launch.h"
#include "kernels/exec/memory.h"
#include "kernels/math/morton.h"

namespace shadekiln {
namespace {

struct MakeTriangleLeaf {
  MeshView mesh;
  BvhTriangle* triangles;
  Subtree* leaves;

  SK_HD void operator()(size_t i) const {
    const Triangle t = mesh.triangles[i];
    const BvhTriangle corners{mesh.vertices[t.a].position, mesh.vertices[t.b].position,
                              mesh.vertices[t.c].position, t.material};
    const Box box =
        Box{corners.a, corners.a}.joined({corners.b, corners.b}).joined({corners.c, corners.c});
    triangles[i] = corners;
    leaves[i] = {with_margin(box), ~static_cast<NodeRef>(i), 0};
  }
};

struct CodeLeaf {
  const Subtree* leaves;
  Box bounds;
  uint64_t* codes;
  uint32_t* order;

  SK_HD void operator()(size_t i) const {
    const Vec3f center = (leaves[i].box.low + leaves[i].box.high) * 0.5F;
    codes[i] = morton_code((center - bounds.low) *
                           exact_reciprocal(max_component(bounds.high - bounds.low)));
    order[i] = static_cast<uint32_t>(i);
  }
};

struct GatherLeaf {
  const Subtree* leaves;
  const uint32_t* order;
  Subtree* sorted;

  SK_HD void operator()(size_t i) const { sorted[i] = load(leaves + order[i]); }
};

struct ChoosePartner {
  static constexpr uint32_t kSearchRadius = 12;
  JoinRound round;

  SK_HD void operator()(size_t index) const {
    const auto i = static_cast<uint32_t>(index);
    uint32_t best = min(i ^ 1U, round.count - 1);
    const Box box = load_fresh(round.subtrees + i).box;
    // Among equals the pair (2n, 2n + 1) wins, so that coincident triangles make a balanced tree.
    float least = box.joined(load_fresh(round.subtrees + best).box).half_area();
    if (best == i) least = HUGE_VALF;
    for (uint32_t j = i - min(i, kSearchRadius);
         !round.in_pairs && j < min(i + kSearchRadius + 1, round.count); ++j) {
      const float area = box.joined(load_fresh(round.subtrees + j).box).half_area();
      if (j != i && area < least) {
        least = area;
        best = j;
      }
    }
    round.partners[i] = best;
  }
};

struct MarkAbsorbed {
  JoinRound round;

  SK_HD void operator()(size_t i) const {
    const uint32_t partner = round.partners[i];
    round.absorbed[i] = partner < i && round.partners[partner] == i ? 1 : 0;
  }
};

struct JoinPartner {
  JoinRound round;

  SK_HD void operator()(size_t i) const {
    const uint32_t partner = round.partners[i];
    const bool mutual = partner != i && round.partners[partner] == i;
    if (mutual && partner < i) return;
    Subtree subtree = load_fresh(round.subtrees + i);
    if (mutual) {
      const Subtree other = load_fresh(round.subtrees + partner);
      const uint32_t node = round.first_node + round.absorbed[partner] - 1;
      round.nodes[node] = join(subtree, other);
      subtree = {subtree.box.joined(other.box), static_cast<NodeRef>(node),
                 max(subtree.height, other.height) + 1};
      // Trees of under four levels cannot matter, and skipping them spares most of the atomics.
      if (subtree.height >= 4) atomic_max(*round.tallest, subtree.height);
    }
    round.joined[i - round.absorbed[i]] = subtree;
  }

  /// Its costs are the table of Ylitie, Karras and Laine 2017, section 3.1.
  [[nodiscard]] SK_HD BinaryNode join(const Subtree& first, const Subtree& second) const {
    BinaryNode node{{first.box, second.box}, {first.root, second.root}, {}};
    const auto shared_out = [&](int places) {
      return PlaceSplit::best(round.nodes, node.children, places).cost;
    };
    node.costs[0] = first.box.joined(second.box).half_area() + shared_out(BvhNode::kWidth);
    SK_UNROLL
    for (int i = 1; i < BvhNode::kWidth - 1; ++i)
      node.costs[i] = min(shared_out(i + 1), node.costs[0]);
    return node;
  }
};

/// Every remaining round, with no word from the host between them.
struct JoinTheRest {
  static constexpr int kLanes = 256;
  struct Shared {
    uint32_t sums[kLanes];
  };
  JoinRound first;

  SK_HD void operator()(Block<kLanes> block, Shared& shared) const {
    for (JoinRound round = first; round.count > 1;) {
      const auto each_subtree = [&](const auto& step) {
        block.phase([&](uint32_t lane) {
          for (uint32_t i = lane; i < round.count; i += kLanes) step(i);
        });
      };
      each_subtree(ChoosePartner{round});
      each_subtree(MarkAbsorbed{round});
      sum_absorbed(block, round, shared);
      each_subtree(JoinPartner{round});
      round = round.next(round.absorbed[round.count - 1], *round.tallest);
    }
  }

  SK_HD static void sum_absorbed(Block<kLanes> block, const JoinRound& round, Shared& shared) {
    const uint32_t stretch = divide_rounding_up<uint32_t>(round.count, kLanes);
    block.phase([&](uint32_t lane) {
      uint32_t sum = 0;
      for (uint32_t i = lane * stretch; i < min((lane + 1) * stretch, round.count); ++i)
        sum += round.absorbed[i];
      shared.sums[lane] = sum;
    });
    block.phase([&](uint32_t lane) {
      uint32_t sum = 0;
      for (uint32_t i = 0; i < lane && lane * stretch < round.count; ++i) sum += shared.sums[i];
      for (uint32_t i = lane * stretch; i < min((lane + 1) * stretch, round.count); ++i)
        round.absorbed[i] = sum += round.absorbed[i];
    });
  }
};

}  // namespace

void join_the_rest(const Executor& executor, const JoinRound& round) {
  launch(executor, {}, JoinTheRest{round});
}

void make_triangle_leaves(const Executor& executor, const MeshView& mesh, BvhTriangle* triangles,
                          Subtree* leaves) {
  launch_each(executor, mesh.triangle_count, MakeTriangleLeaf{mesh, triangles, leaves});
}

void code_leaves(const Executor& executor, const Subtree* leaves, uint32_t count, const Box& bounds,
                 uint64_t* codes, uint32_t* order) {
  launch_each(executor, count, CodeLeaf{leaves, bounds, codes, order});
}

void gather_leaves(const Executor& executor, const Subtree* leaves, const uint32_t* order,
                   uint32_t count, Subtree* sorted) {
  launch_each(executor, count, GatherLeaf{leaves, order, sorted});
}

void choose_partners(const Executor& executor, const JoinRound& round) {
  launch_each(executor, round.count, ChoosePartner{round});
  launch_each(executor, round.count, MarkAbsorbed{round});
}

void join_partners(const Executor& executor, const JoinRound& round) {
  launch_each(executor, round.count, JoinPartner{round});
}

}  // namespace shadekiln
