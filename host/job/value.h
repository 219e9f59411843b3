// Typed, checked access to one variant of a job's tree. Every failure is an InputError that gives
// the file, the line and the key.
#pragma once

#include <optional>
#include <span>

#include "host/job/document.h"
#include "host/spec/range.h"
#include "kernels/math/vector.h"

namespace shadekiln {

class Drawer;

/// What decides the values of a job's sweeps and draws.
struct Choices {
  std::span<const size_t> steps{};  ///< The position along each axis
  Drawer* drawer = nullptr;
  int copy = -1;                 ///< Which of the lights of one `count`
  bool varies = false;           ///< A sweep or a draw lies on the way here.
  const Node* choice = nullptr;  ///< The last value of a `choice` on that way
};

class Value {
 public:
  /// A sweep or a draw reads as one of its values.
  explicit Value(const Node& node, const Choices& choices = {});

  [[nodiscard]] const Node& node() const { return *node_; }
  [[nodiscard]] InputError error(std::string_view message) const { return node_->error(message); }
  [[nodiscard]] bool is_map() const { return node_->kind == Node::Kind::kMap; }
  [[nodiscard]] bool is_list() const { return node_->kind == Node::Kind::kList; }
  /// A scalar that is not a number.
  [[nodiscard]] bool is_word() const;
  /// Or drawn.
  [[nodiscard]] bool is_swept() const { return written_ != node_; }
  /// Whether it is swept or drawn, or is part of something that is.
  [[nodiscard]] bool varies() const { return choices_.varies; }
  /// The value of a `choice` that it is, or is part of; or null.
  [[nodiscard]] const Node* last_choice() const { return choices_.choice; }
  /// The file pattern that it came from, if any.
  [[nodiscard]] const std::string& pattern() const { return node_->pattern; }
  /// The same, with draws of its own.
  [[nodiscard]] Value copy(int number) const {
    return Value(*written_,
                 {choices_.steps, choices_.drawer, number, choices_.varies, choices_.choice});
  }
  /// For random numbers that depend on what a draw in this place would.
  [[nodiscard]] uint64_t random_key() const;
  /// What it is in every variant.
  [[nodiscard]] std::vector<Value> alternatives() const;

  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] double number(Range range = {}) const;
  [[nodiscard]] int64_t integer(int64_t low, int64_t high) const;
  [[nodiscard]] size_t choice(std::string_view kind, const Names& names) const;
  [[nodiscard]] std::vector<Value> list() const;
  [[nodiscard]] std::vector<double> numbers(size_t count, Range range = {}) const;
  [[nodiscard]] Vec3d vector(Range range = {}) const;
  /// Two numbers, or one for both.
  [[nodiscard]] Vec2d pair(Range range = {}) const;
  /// Three numbers, or one for all three.
  [[nodiscard]] Vec3d triple(Range range = {}) const;
  /// A vector other than zero, normalised.
  [[nodiscard]] Vec3d direction() const;

  /// Checks that this is a map with no other keys.
  void allow_keys(const Names& keys, std::string_view kind = "key") const;
  [[nodiscard]] std::optional<Value> find(std::string_view key) const;
  /// A key that must be there.
  [[nodiscard]] Value at(std::string_view key) const;

  [[nodiscard]] double number_or(std::string_view key, double fallback, Range range = {}) const;
  [[nodiscard]] bool flag_or(std::string_view key, bool fallback) const;
  [[nodiscard]] Vec3d vector_or(std::string_view key, const Vec3d& fallback) const;
  [[nodiscard]] Vec3d triple_or(std::string_view key, double fallback, Range range = {}) const;

  template <class Integer>
  [[nodiscard]] Integer integer_or(std::string_view key, Integer fallback, int64_t low,
                                   int64_t high) const {
    const std::optional<Value> value = find(key);
    return value ? static_cast<Integer>(value->integer(low, high)) : fallback;
  }

  /// `names` are in the order of the enumeration's values.
  template <class Enumeration>
  [[nodiscard]] Enumeration choice_or(std::string_view key, Enumeration fallback,
                                      const Names& names) const {
    const std::optional<Value> value = find(key);
    return value ? static_cast<Enumeration>(value->choice(key, names)) : fallback;
  }

 private:
  [[nodiscard]] InputError expected(std::string_view what) const;

  const Node* written_;
  const Node* node_;
  Choices choices_;
};

}  // namespace shadekiln
