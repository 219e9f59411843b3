// Chooses lights by what they are likely to give a point (after Conty Estevez and Kulla 2018,
// "Importance Sampling of Many Lights with Adaptive Tree Splitting").
#pragma once

#include "kernels/exec/memory.h"
#include "kernels/geometry/ray.h"
#include "kernels/math/cdf.h"
#include "kernels/scene/light.h"

namespace shadekiln {

/// A point to be lit. Its normal is zero if light from any side counts.
struct Receiver {
  Vec3f position;
  Vec3f normal;
  // A rough idea of its highlight, without which the few lights that make it would seldom be chosen
  Vec3f mirror_direction{0};
  float gloss = 0;       ///< What it reflects about that direction, over what it reflects diffusely
  float lobe_width = 0;  ///< The square of an angle
};

struct LightChoice {
  uint32_t light = 0;
  float weight = 0;  ///< One over how often it is chosen; 0 if no light can reach the point
};

/// Positive wherever any of the node's lights can give anything.
SK_HD inline float importance(const LightNode& node, const Receiver& receiver) {
  const DirectionAndLength<float> path =
      direction_and_length(node.center - (node.distant ? Vec3f(0) : receiver.position));
  // Seen from among its lights, a node is about half its radius away.
  const float falloff =
      node.distant ? 1 : 1 / max(square(max(path.length, node.radius / 2)), FLT_MIN);
  const float power = clamp(node.power * falloff, node.power > 0 ? 1e-30F : 0.0F, 1e30F);
  if (path.length <= node.radius) return power * (1 + receiver.gloss / 2);

  // The largest cosine between an axis and any direction into the node's sphere
  const float sine = node.radius / path.length;
  const float cosine = sqrt(1 - square(sine));
  const auto nearest_to = [&](float to_center) {
    constexpr float kRounding = 1e-3F;
    return kRounding + (to_center >= cosine
                            ? 1
                            : to_center * cosine + sqrt(positive(1 - square(to_center))) * sine);
  };
  if (node.cosine_limit > -1 && nearest_to(-dot(node.axis, path.direction)) < node.cosine_limit)
    return 0;
  if (receiver.normal == Vec3f(0)) return power;
  const float facing = positive(nearest_to(dot(receiver.normal, path.direction)));
  if (receiver.gloss == 0 || facing == 0) return power * facing;
  // GGX's shape for small angles, widened by the node's own size
  const float width = receiver.lobe_width + square(sine);
  const float off_mirror = 2 * positive(1 - dot(receiver.mirror_direction, path.direction));
  return power * (facing + min(receiver.gloss * width / square(width + off_mirror), 1e6F));
}

/// A node that was reached with some chance, and what is left of the random number that chose it.
struct LightBranch {
  uint32_t node;
  float chance;
  float u;
};

/// Its chance is 0 if none of them gives the point anything.
SK_HD inline LightBranch choose_root(const LightTree& tree, uint32_t first_root, uint32_t count,
                                     const Receiver& receiver, float u) {
  LightBranch branch{tree.roots[first_root], 1, u};
  if (count == 1) return branch;
  float weights[LightTree::kMostRoots];
  float total = 0;
  float lit = 0;
  SK_UNROLL
  for (uint32_t i = 0; i < LightTree::kMostRoots; ++i) {
    weights[i] =
        i < count ? importance(load(tree.nodes + tree.roots[first_root + i]), receiver) : 0;
    total += weights[i];
    lit += weights[i] > 0 ? 1 : 0;
  }
  if (!(total > 0)) return {};
  // Importance knows nothing of shadows, so some choices are even: a lamp indoors must not lose
  // them all to the sun outside.
  constexpr float kEvenShare = 0.25F;
  float start = 0;
  float before = 0;
  SK_UNROLL
  for (uint32_t i = 0; i < LightTree::kMostRoots; ++i) {
    if (!(weights[i] > 0) || u < before) continue;
    branch.node = tree.roots[first_root + i];
    branch.chance = (1 - kEvenShare) * weights[i] / total + kEvenShare / lit;
    start = before;
    before += branch.chance;
  }
  branch.u = min((u - start) / branch.chance, kBelowOne);
  return branch;
}

/// One of the lights under a branch.
SK_HD inline LightChoice choose_light(const LightTree& tree, LightBranch branch,
                                      const Receiver& receiver) {
  if (branch.chance == 0) return {};
  for (LightNode node = load(tree.nodes + branch.node);;) {
    if (node.end == branch.node + 1) return {node.target, 1 / branch.chance};
    const LightNode first = load(tree.nodes + branch.node + 1);
    const LightNode second = load(tree.nodes + node.target);
    const Vec2f weights(importance(first, receiver), importance(second, receiver));
    if (!(weights.x + weights.y > 0)) return {};
    const float share = weights.y > 0 ? weights.x / (weights.x + weights.y) : 1;
    const bool takes_first = branch.u < share;
    const float taken = takes_first ? share : 1 - share;
    branch = {takes_first ? branch.node + 1 : node.target, branch.chance * taken,
              min((takes_first ? branch.u : branch.u - share) / taken, kBelowOne)};
    node = takes_first ? first : second;
  }
}

/// One of `count` choices that are stratified by one `u`.
SK_HD inline LightChoice choose_in_stratum(const LightTree& tree, uint32_t first_root,
                                           uint32_t roots, const Receiver& receiver,
                                           uint32_t choice, uint32_t count, float u) {
  const float share = 1 / static_cast<float>(count);
  const float stratified = min((static_cast<float>(choice) + u) * share, kBelowOne);
  const LightChoice chosen =
      choose_light(tree, choose_root(tree, first_root, roots, receiver, stratified), receiver);
  return {chosen.light, chosen.weight * share};
}

// How many light samples a path takes at its first surface and at each later one, and one of those.

SK_HD inline uint32_t first_surface_choices(const LightTree& tree) {
  return tree.each_count + tree.draws;
}
SK_HD inline uint32_t later_surface_choices(const LightTree& tree) {
  return tree.draws > 0 ? tree.draws / 4 : min(tree.root_count, 1U);
}

SK_HD inline LightChoice choose_at_first_surface(const LightTree& tree, uint32_t choice,
                                                 const Receiver& receiver, float u) {
  if (choice < tree.each_count) return {tree.each[choice], 1};
  return choose_in_stratum(tree, tree.first_drawn_root, tree.drawn_root_count, receiver,
                           choice - tree.each_count, tree.draws, u);
}

SK_HD inline LightChoice choose_at_later_surface(const LightTree& tree, uint32_t choice,
                                                 const Receiver& receiver, float u) {
  return choose_in_stratum(tree, 0, tree.root_count, receiver, choice, later_surface_choices(tree),
                           u);
}

/// Calls `visit(light, weight)` for the first surface's choices and for the even environments: for
/// all the light, that is, where no model's rays help to find it.
template <class Visit>
SK_HD inline void for_each_chosen_light(const LightTree& tree, const Receiver& receiver, float u,
                                        const Visit& visit) {
  const uint32_t choices = first_surface_choices(tree);
  SK_NO_UNROLL
  for (uint32_t i = 0; i < choices + tree.even_count; ++i) {
    const LightChoice choice = i < choices ? choose_at_first_surface(tree, i, receiver, u)
                                           : LightChoice{tree.each[i - tree.draws], 1};
    if (choice.weight > 0) visit(choice.light, choice.weight);
  }
}

/// Calls `visit(light)` for each light with a size that a ray may meet. Its direction is a unit
/// vector.
template <class Visit>
SK_HD inline void for_each_light_along(const LightTree& tree, const Ray& ray, const Visit& visit) {
  SK_NO_UNROLL
  for (uint32_t index = tree.first_soft_node; index < tree.node_count;) {
    const LightNode node = load(tree.nodes + index);
    const Vec3f to_center = node.center - (node.distant ? Vec3f(0) : ray.origin);
    const Vec3f off_ray =
        to_center - ray.direction * (node.distant ? 1 : positive(dot(to_center, ray.direction)));
    const bool meets =
        dot(off_ray, off_ray) <= square(node.radius + 0x1p-20F * max_magnitude(to_center));
    if (meets && node.end == index + 1) visit(node.target);
    index = meets ? index + 1 : node.end;
  }
}

SK_HD inline bool has_light_along(const LightTree& tree, const Ray& ray) {
  bool found = false;
  for_each_light_along(tree, ray, [&](uint32_t /*light*/) { found = true; });
  return found;
}

}  // namespace shadekiln
