#include "kernels/bvh/collapse.h"
#include "kernels/exec/atomics.h"
#include "kernels/exec/launch.h"
#include "kernels/exec/memory.h"

namespace shadekiln {

namespace {

constexpr int kWidth = BvhNode::kWidth;

struct Child {
  Box box;
  NodeRef node;
};

struct CollapseNode {
  Collapse collapse;
  uint32_t begin;

  SK_HD void operator()(size_t offset) const {
    Child children[kWidth];
    const int count = gather(collapse.sources[begin + offset], children);
    BvhNode node{};
    for (int i = 0; i < kWidth; ++i) {
      const Box box = i < count ? children[i].box : Box{Vec3f(HUGE_VALF), Vec3f(-HUGE_VALF)};
      for (int axis = 0; axis < 3; ++axis) {
        node.sides[axis][0].at[i] = box.low[axis];
        node.sides[axis][1].at[i] = box.high[axis];
      }
      NodeRef& child = node.children.at[i] = i < count ? children[i].node : ~0;
      if (child < 0) continue;
      const uint32_t wide = atomic_increment(*collapse.node_count);
      collapse.sources[wide] = child;
      child = static_cast<NodeRef>(wide);
    }
    store(collapse.nodes + begin + offset, node);
  }

  /// Opens the binary nodes under `root` that the costs say to. Returns how many children it found.
  SK_HD int gather(NodeRef root, Child* children) const {
    int places[kWidth] = {kWidth};
    children[0].node = root;
    int count = 1;
    for (int i = 0; i < count;) {
      const NodeRef index = children[i].node;
      if (index < 0 || places[i] == 1) {
        ++i;
        continue;
      }
      const BinaryNode& node = collapse.binary[index];
      const PlaceSplit split = PlaceSplit::best(collapse.binary, node.children, places[i]);
      if (index != root && node.costs[0] < split.cost) {
        ++i;
        continue;
      }
      children[i] = {node.boxes[0], node.children[0]};
      children[count] = {node.boxes[1], node.children[1]};
      places[count++] = places[i] - split.first_places;
      places[i] = split.first_places;
    }
    return count;
  }
};

struct CollapseAll {
  static constexpr int kLanes = 512;
  struct Shared {
    uint32_t end;
  };
  Collapse collapse;

  SK_HD void operator()(Block<kLanes> block, Shared& shared) const {
    for (uint32_t begin = 0, end = 1; begin < end; begin = end, end = shared.end) {
      block.phase([&](uint32_t lane) {
        for (uint32_t i = lane; i < end - begin; i += kLanes) CollapseNode{collapse, begin}(i);
      });
      block.phase([&](int lane) {
        if (lane == 0) shared.end = atomic_add(*collapse.node_count, 0U);
      });
    }
  }
};

}  // namespace

void collapse_level(const Executor& executor, const Collapse& collapse, uint32_t begin,
                    uint32_t end) {
  launch_each(executor, end - begin, CollapseNode{collapse, begin});
}

void collapse_all(const Executor& executor, const Collapse& collapse) {
  launch(executor, {}, CollapseAll{collapse});
}

}  // namespace shadekiln
