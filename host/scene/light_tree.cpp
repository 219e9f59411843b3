#include "host/scene/light_tree.h"

#include <algorithm>

namespace shadekiln {

namespace {

LightNode leaf_of(const Light& light, uint32_t index) {
  LightNode leaf{light.place, light.size, Vec3f(0), -1, mean(light.power), 0, index, false};
  if (light.type == LightType::kDirectional) {
    // The chord of its angular radius
    leaf.radius = light.size * std::sqrt(2 / (1 + std::sqrt(1 - square(light.size))));
    leaf.distant = true;
  } else if (light.type == LightType::kEnvironment) {
    leaf = {
        Vec3f(0), 1.001F, Vec3f(0), -1, mean(light.power) * max(kPiF * light.map.mean_peak, 1e-20F),
        0,        index,  true};
  } else if (light.type == LightType::kSpot) {
    leaf.axis = light.axes[2];
    leaf.cosine_limit = light.outer_cosine;
  } else if (light.type == LightType::kArea) {
    const Vec2d half_sides(length(Vec3d(light.axes[0])), length(Vec3d(light.axes[1])));
    leaf.radius = static_cast<float>(length(half_sides));
    leaf.axis = light.axes[2];
    leaf.cosine_limit = 0;
    // Its intensity averages half of that along its axis.
    leaf.power = static_cast<float>(min(2 * half_sides.x * half_sides.y * leaf.power, 1e33));
  }
  return leaf;
}

LightNode enclose(std::span<const LightNode> leaves, const Vec3f& center) {
  LightNode node{center, 0, Vec3f(0), -1, 0, 0, 0, leaves.front().distant};
  for (const LightNode& leaf : leaves) {
    node.radius = max(node.radius, (distance(center, leaf.center) + leaf.radius) * 1.0001F);
    node.axis += leaf.axis;
    node.power = finite(node.power + leaf.power);
  }
  node.axis = unit(node.axis);
  float widest = 0;
  for (const LightNode& leaf : leaves)
    widest = max(widest, std::acos(clamp(dot(node.axis, leaf.axis), -1.0F, 1.0F)) +
                             std::acos(leaf.cosine_limit));
  if (widest < kPiF && node.axis != Vec3f(0)) node.cosine_limit = std::cos(widest);
  return node;
}

/// Halves the lights along their widest axis, so that the depth is their logarithm.
void add_subtree(std::span<LightNode> leaves, std::vector<LightNode>& nodes) {
  const size_t index = nodes.size();
  if (leaves.size() == 1) {
    nodes.push_back(leaves.front());
  } else {
    Vec3f low(FLT_MAX);
    Vec3f high(-FLT_MAX);
    for (const LightNode& leaf : leaves) {
      low = glm::min(low, leaf.center);
      high = glm::max(high, leaf.center);
    }
    nodes.push_back(enclose(leaves, (low + high) / 2.0F));
    const Vec3f size = high - low;
    const int axis = size.x == max_component(size) ? 0 : size.y > size.z ? 1 : 2;
    const size_t half = leaves.size() / 2;
    std::ranges::nth_element(
        leaves, leaves.begin() + static_cast<ptrdiff_t>(half), {},
        [&](const LightNode& leaf) { return std::pair(leaf.center[axis], leaf.target); });
    add_subtree(leaves.first(half), nodes);
    nodes[index].target = static_cast<uint32_t>(nodes.size());
    add_subtree(leaves.subspan(half), nodes);
  }
  nodes[index].end = static_cast<uint32_t>(nodes.size());
}

/// Adds the roots of the lights without a size, or of those with one, and says how the first
/// surface samples them.
void add_roots(std::vector<LightNode>& leaves, bool one_for_each, uint32_t most_sampled,
               BuiltLightTree& tree) {
  LightTree& view = tree.view;
  const uint32_t first_root = view.root_count;
  const auto add_root = [&](std::span<LightNode> members) {
    if (members.empty()) return;
    view.roots[view.root_count++] = static_cast<uint32_t>(tree.nodes.size());
    add_subtree(members, tree.nodes);
  };
  if (leaves.size() <= most_sampled) {
    for (const LightNode& leaf : leaves) tree.each.push_back(leaf.target);
  }
  if (one_for_each) {
    for (LightNode& leaf : leaves) add_root({&leaf, 1});
  } else {
    const auto local = std::ranges::partition(leaves, &LightNode::distant);
    add_root({leaves.begin(), local.begin()});
    add_root(local);
  }
  if (leaves.size() <= most_sampled) return;
  if (view.draws == 0) view.first_drawn_root = first_root;
  view.drawn_root_count += view.root_count - first_root;
  view.draws = max(view.draws, most_sampled);
}

}  // namespace

BuiltLightTree build_light_tree(std::span<const Light> lights) {
  BuiltLightTree tree;
  LightTree& view = tree.view;
  std::vector<LightNode> hard;
  std::vector<LightNode> soft;
  std::vector<uint32_t> even;
  for (uint32_t i = 0; i < lights.size(); ++i) {
    if (lights[i].is_even()) even.push_back(i);
    else (lights[i].is_hard() ? hard : soft).push_back(leaf_of(lights[i], i));
  }
  const bool few = hard.size() + soft.size() <= LightTree::kMostRoots;
  add_roots(hard, few, kMostHardLights, tree);
  view.first_soft_node = static_cast<uint32_t>(tree.nodes.size());
  add_roots(soft, few, kMostSoftLights, tree);
  view.node_count = static_cast<uint32_t>(tree.nodes.size());

  view.each_count = static_cast<uint32_t>(tree.each.size());
  view.even_count = static_cast<uint32_t>(even.size());
  for (const uint32_t i : even) {
    tree.each.push_back(i);
    view.even_radiance += lights[i].power;
  }
  return tree;
}

}  // namespace shadekiln
