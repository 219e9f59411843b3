#include "host/render/bvh_builder.h"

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
  const Scratch scratch = [&](size_t bytes) { return scratch_.reserve(device_, bytes); };
  code_leaves(queue_.executor(), arrays.next, leaves, bounds, arrays.codes, arrays.order);
  sort_by_key(queue_.executor(), arrays.codes, arrays.order, leaves, scratch);
  gather_leaves(queue_.executor(), arrays.next, arrays.order, leaves, arrays.current);
  queue_.clear(arrays.tallest, sizeof(uint64_t));

  bool in_pairs = false;
  for (uint32_t count = leaves; count > 1; std::swap(arrays.current, arrays.next)) {
    // The sort's arrays are free by now.
    const JoinRound round{
        arrays.current, count,       in_pairs, reinterpret_cast<uint32_t*>(arrays.codes),
        arrays.order,   arrays.next, nodes,    leaves - count,
        arrays.tallest};
    choose_partners(queue_.executor(), round);
    inclusive_sum(queue_.executor(), round.absorbed, count, scratch);
    join_partners(queue_.executor(), round);
    const uint32_t absorbed = read(round.absorbed + count - 1);
    count -= absorbed;
    // Joining in pairs ends a round that stalls, and from then on bounds the height.
    const uint64_t height_in_pairs = max<uint64_t>(read(arrays.tallest), 4) + std::bit_width(count);
    in_pairs = absorbed <= count / 32 || height_in_pairs >= kMaxBvhHeight;
  }
  return read(arrays.current).root;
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
