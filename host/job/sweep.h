// `each`: finds a job's sweeps, lists their values, and arranges them into axes.
#pragma once

#include <algorithm>

#include "host/job/input_files.h"

namespace shadekiln {

inline constexpr double kMaxFrames = 1e12;

/// Sweeps that advance together.
struct Axis {
  std::string name;
  std::vector<const Node*> sweeps;
  /// One for each step. It depends on that step's values and not on its position, so that adding a
  /// value to a list changes no other frame's key.
  std::vector<uint64_t> step_hashes;
  bool has_meshes = false;

  [[nodiscard]] size_t size() const { return sweeps.front()->children.size(); }
  [[nodiscard]] bool sweeps_assets() const { return has_meshes; }
};

/// Turns every `{each: ...}` in the tree into a Node::Kind::kSweep. The axes, in the order they
/// were written, point into the tree.
std::vector<Axis> expand_sweeps(Node& root, InputFiles& files);

/// The values that a word stands for under `key`: the files that match it, or `all` the models.
std::vector<Node> named_values(const Node& node, const std::string& key, const Value& word,
                               InputFiles& files);

}  // namespace shadekiln
