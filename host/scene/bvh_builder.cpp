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
  auto* current = reinterpret_cast<Subtree*>(
      workspace_.reserve(device_, count * (2 * sizeof(Subtree) + 12) + 8));
  auto* tallest = reinterpret_cast<uint64_t*>(current + 2 * count);
  return {current, current + count, tallest + 1, reinterpret_cast<uint32_t*>(tallest + 1 + count),
          tallest};
}

NodeRef BvhBuilder::join(Arrays arrays, uint32_t leaves, const Box& bounds, BvhNode* nodes) {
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
  JoinRound round{arrays.current, leaves,      false, reinterpret_cast<uint32_t*>(arrays.codes),
                  arrays.order,   arrays.next, nodes, 0,
                  arrays.tallest};
  while (round.count > kFewSubtrees) {
    choose_partners(queue_.executor(), round);
    inclusive_sum(queue_.executor(), round.absorbed, round.count, scratch);
    join_partners(queue_.executor(), round);
    round = round.next(read(round.absorbed + round.count - 1), read(arrays.tallest));
  }
  join_the_rest(queue_.executor(), round);
  queue_.wait();
  return leaves == 1 ? ~0 : static_cast<NodeRef>(leaves - 2);
}

MeshBvh BvhBuilder::build(const MeshView& mesh, BvhTriangle* triangles, BvhNode* nodes) {
  const Arrays arrays = reserve(mesh.triangle_count);
  make_triangle_leaves(queue_.executor(), mesh, triangles, arrays.next);
  return {nodes, triangles, join(arrays, mesh.triangle_count, {Vec3f(-1), Vec3f(1)}, nodes)};
}

BvhBuilder::Tree BvhBuilder::build(const std::vector<Box>& boxes) {
  const auto count = static_cast<uint32_t>(boxes.size());
  std::vector<Subtree> leaves;
  Box bounds = boxes.front();
  for (const Box& box : boxes) {
    leaves.push_back({with_margin(box), ~static_cast<NodeRef>(leaves.size()), 0});
    bounds = bounds.joined(box);
  }
  const Arrays arrays = reserve(count);
  const Buffer<BvhNode> nodes(device_, count - 1);
  queue_.copy(arrays.next, leaves.data(), count * sizeof(Subtree));
  const NodeRef root = join(arrays, count, bounds, nodes.data());
  return {nodes.download(queue_), root};
}

}  // namespace shadekiln
