// `uniform`, `log_uniform`, `choice` and `cone`: values that are drawn afresh for each scene.
#pragma once

#include <map>
#include <unordered_set>

#include "host/job/document.h"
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
  std::vector<Node> choices{};
};

/// Gives each node that asks for a draw its distribution, and returns them all. Sweeps must be
/// expanded first. File patterns start at `base`.
std::vector<std::shared_ptr<const Distribution>> find_draws(Node& root,
                                                            const std::filesystem::path& base);

/// A number in [0, 1) that depends on nothing but its arguments.
double uniform_of(uint64_t key, uint64_t counter);

/// Draws the values of one scene, and remembers them.
class Drawer {
 public:
  /// By DrawScope.
  using Keys = std::array<uint64_t, 3>;

  explicit Drawer(const Keys& keys) : keys_(keys) {}
  /// Gives each range's ends and each choice in turn, as `probe` grows, so that they can be
  /// checked.
  explicit Drawer(size_t probe) : probe_(probe) {}

  /// `copy` tells apart the lights that one `count` makes; else it is -1.
  const Node& draw(const Node& node, int copy);

  [[nodiscard]] uint64_t key_for(std::string_view path, DrawScope scope) const;

  /// By their paths.
  [[nodiscard]] const Json& values() const { return values_; }

 private:
  [[nodiscard]] Json draw_numbers(const Distribution& distribution, uint64_t key) const;

  Keys keys_{};
  std::optional<size_t> probe_;
  std::map<std::pair<const Node*, int>, Node> drawn_;
  Json values_ = Json::object();
  std::unordered_set<std::string> paths_;  ///< Of those values
};

/// As Distribution::path.
std::string path_without_sweeps(std::string path);

}  // namespace shadekiln
