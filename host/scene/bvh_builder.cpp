#include "host/scene/bvh_builder.h"

#include <bit>

#include "kernels/exec/primitives.h"

namespace shadekiln {

template <class T>
T BvhBuilder::read(const T* value) {
  T copy;
  queue_.copy(&copy, value, sizeof(T));
  queue_.wait();
  return copy;
}

BvhBuilder::Arrays BvhBuilder::reserve(uint32_t leaves) {
  const size_t count = leaves;
  auto* wide = reinterpret_cast<BvhNode*>(workspace_.reserve(
      device_, count * (sizeof(BvhNode) + sizeof(BinaryNode) + 2 * sizeof(Subtree) + 12) + 8));
  auto* binary = reinterpret_cast<BinaryNode*>(wide + count);
  auto* current = reinterpret_cast<Subtree*>(binary + count);
  auto* tallest = reinterpret_cast<uint64_t*>(current + 2 * count);
  return {current, current + count, tallest + 1, reinterpret_cast<uint32_t*>(tallest + 1 + count),
          tallest, binary,          wide};
}

void BvhBuilder::join(Arrays arrays, uint32_t leaves, const Box& bounds) {
  const Scratch scratch = [&](size_t bytes) {
    // Growing may throw, and the queued kernels must be done before their workspace is freed.
    if (bytes > scratch_.size()) queue_.wait();
    return scratch_.reserve(device_, bytes);
  };
  code_leaves(queue_.executor(), arrays.next, leaves, bounds, arrays.codes, arrays.order);
  sort_by_key(queue_.executor(), arrays.codes, arrays.order, leaves, scratch);
  gather_leaves(queue_.executor(), arrays.next, arrays.order, leaves, arrays.current);
  queue_.clear(arrays.tallest, sizeof(uint64_t));

  // The sort's arrays are free by now.
  JoinRound round{
      arrays.current, leaves,      false,         reinterpret_cast<uint32_t*>(arrays.codes),
      arrays.order,   arrays.next, arrays.binary, 0,
      arrays.tallest};
  while (round.count > kFewSubtrees) {
    choose_partners(queue_.executor(), round);
    inclusive_sum(queue_.executor(), round.absorbed, round.count, scratch);
    join_partners(queue_.executor(), round);
    round = round.next(read(round.absorbed + round.count - 1), read(arrays.tallest));
  }
  join_the_rest(queue_.executor(), round);
}

uint32_t BvhBuilder::collapse(Arrays arrays, uint32_t leaves) {
  // The arrays of the joining are free by now.
  const Collapse step{arrays.binary, reinterpret_cast<NodeRef*>(arrays.codes), arrays.wide,
                      arrays.order};
  const auto root = static_cast<NodeRef>(leaves - 2);
  const uint32_t only_root = 1;
  queue_.copy(step.sources, &root, sizeof(root));
  queue_.copy(step.node_count, &only_root, sizeof(only_root));
  // Up to here, one block is done sooner than levels that the host must wait for.
  constexpr uint32_t kFewLeaves = 32768;
  if (leaves <= kFewLeaves) {
    collapse_all(queue_.executor(), step);
    return read(step.node_count);
  }
  uint32_t done = 0;
  for (uint32_t known = 1; done < known; known = read(step.node_count))
    collapse_level(queue_.executor(), step, std::exchange(done, known), known);
  return done;
}

MeshBvh BvhBuilder::build(const MeshView& mesh, const Allocate& allocate) {
  const uint32_t count = mesh.triangle_count;
  auto* triangles = reinterpret_cast<BvhTriangle*>(allocate(count * sizeof(BvhTriangle)));
  const Arrays arrays = reserve(count);
  BvhNode* nodes = nullptr;
  finish_with(queue_, [&] {
    make_triangle_leaves(queue_.executor(), mesh, triangles, arrays.next);
    if (count <= MeshBvh::kMostWithoutNodes) return;
    join(arrays, count, {Vec3f(-1), Vec3f(1)});
    const size_t bytes = collapse(arrays, count) * sizeof(BvhNode);
    nodes = reinterpret_cast<BvhNode*>(allocate(bytes));
    queue_.copy(nodes, arrays.wide, bytes);
  });
  return {nodes, triangles, count};
}

std::vector<BvhNode> BvhBuilder::build(const std::vector<Box>& boxes) {
  const auto count = static_cast<uint32_t>(boxes.size());
  std::vector<Subtree> leaves;
  Box bounds = boxes.front();
  for (const Box& box : boxes) {
    leaves.push_back({with_margin(box), ~static_cast<NodeRef>(leaves.size()), 0});
    bounds = bounds.joined(box);
  }
  const Arrays arrays = reserve(count);
  queue_.copy(arrays.next, leaves.data(), count * sizeof(Subtree));
  join(arrays, count, bounds);
  std::vector<BvhNode> nodes(collapse(arrays, count));
  queue_.copy(nodes.data(), arrays.wide, nodes.size() * sizeof(BvhNode));
  queue_.wait();
  return nodes;
}

}  // namespace shadekiln
