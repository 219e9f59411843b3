// Builds the tree by which a frame's lights are chosen.
#pragma once

#include <span>
#include <vector>

#include "kernels/scene/light.h"

namespace shadekiln {

/// Up to this many lights without a size are all sampled at the first surface, so they add no
/// noise.
inline constexpr uint32_t kMostHardLights = 16;
/// And up to this many with a size.
inline constexpr uint32_t kMostSoftLights = 8;

/// A LightTree whose arrays are still on the host.
struct BuiltLightTree {
  LightTree view{};
  std::vector<LightNode> nodes;
  std::vector<uint32_t> each;
};

/// It has at most twice as many nodes as lights.
BuiltLightTree build_light_tree(std::span<const Light> lights);

}  // namespace shadekiln
