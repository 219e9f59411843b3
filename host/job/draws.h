// `uniform`, `log_uniform`, `choice` and `cone`: values that are drawn afresh for each scene.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <unordered_set>

#include "host/job/input_files.h"
#include "kernels/math/vector.h"

namespace shadekiln {

/// What a draw depends on, beyond the seed and its own path.
enum class DrawScope : uint8_t {
  kAsset,  ///< And the repeat
  kVariant,
  kFrame,
};

struct Distribution {
  enum class Kind : uint8_t { kUniform, kLogUniform, kChoice, kCone, kRotation };

  Kind kind;
  DrawScope scope = DrawScope::kAsset;
  std::string
      path{};  ///< Without the steps through any `each`, so that it is the same in every variant
  std::vector<double> low{};   ///< For a cone, its axis
  std::vector<double> high{};  ///< For a cone, its angle
  bool is_vector = false;
  /// Null unless it is a choice. Those of one pattern share a list.
  std::shared_ptr<const std::vector<Node>> choices{};

  [[nodiscard]] size_t choice_count() const { return choices ? choices->size() : 0; }
  [[nodiscard]] bool is_of_pattern() const { return choices && !choices->front().pattern.empty(); }
};

/// Gives each node that asks for a draw its distribution, and returns them all. Sweeps must be
/// expanded first.
std::vector<std::shared_ptr<const Distribution>> find_draws(Node& root, InputFiles& files);

/// Visits each value that a node can have: itself, unless it is a sweep or a choice.
void for_each_alternative(const Node& node, const std::function<void(const Node&)>& visit);

/// A number in [0, 1) that depends on nothing but its arguments.
double uniform_of(uint64_t key, uint64_t counter);

/// Draws the values of one scene, and remembers them.
class Drawer {
 public:
  /// By DrawScope.
  using Keys = std::array<uint64_t, 3>;

  using Excluded = std::unordered_set<const Node*>;

  /// A choice that lands on an excluded value is drawn again, while others are likely to be left.
  explicit Drawer(const Keys& keys, Excluded excluded = {})
      : keys_(keys), excluded_(std::move(excluded)) {}
  /// Gives each range's ends and each choice in turn, as `probe` grows, so that they can be
  /// checked.
  explicit Drawer(size_t probe) : probe_(probe) {}

  /// `copy` tells apart the lights that one `count` makes; else it is -1.
  const Node& draw(const Node& node, int copy);

  [[nodiscard]] uint64_t key_for(std::string_view path, DrawScope scope) const;

  /// By their paths. A probe has none.
  Json take_values();

 private:
  [[nodiscard]] Json draw_numbers(const Distribution& distribution, uint64_t key) const;
  [[nodiscard]] const Node& choose(const std::vector<Node>& choices, uint64_t key) const;
  void remember(std::string path, Json value);

  Keys keys_{};
  Excluded excluded_;
  std::optional<size_t> probe_;
  std::map<std::pair<const Node*, int>, Node> drawn_;
  std::deque<std::pair<std::string, Json>> values_;
  std::unordered_set<std::string_view> paths_;  ///< Of those values
};

/// As Distribution::path.
std::string path_without_sweeps(std::string path);

}  // namespace shadekiln
