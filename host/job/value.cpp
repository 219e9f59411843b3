#include "host/job/value.h"

#include <algorithm>

#include "host/base/text.h"
#include "host/job/draws.h"

namespace shadekiln {
namespace {

std::string describe(const Range& range) {
  if (range.high == Range::kLargest && range.low == 0) {
    return fmt::format("{} 0 and at most {:g}", range.open ? "above" : "at least", range.high);
  }
  return fmt::format("{}between {:g} and {:g}", range.open ? "strictly " : "", range.low,
                     range.high);
}

}  // namespace

Value::Value(const Node& node, const Choices& choices)
    : written_(&node),
      node_(node.kind == Node::Kind::kSweep ? &node.children[choices.steps[node.axis]] : &node),
      choices_(choices) {
  while (node_->distribution && choices.drawer != nullptr) {
    const bool is_choice = node_->distribution->kind == Distribution::Kind::kChoice;
    node_ = &choices.drawer->draw(*node_, choices.copy);
    if (is_choice) choices_.choice = node_;
  }
  choices_.varies = choices.varies || is_swept();
}

uint64_t Value::random_key() const {
  return choices_.drawer == nullptr
             ? 0
             : choices_.drawer->key_for(path_without_sweeps(node_->path), DrawScope::kAsset);
}

bool Value::is_word() const {
  return node_->kind == Node::Kind::kScalar && !node_->text.empty() && !parse_number(node_->text);
}

std::vector<Value> Value::alternatives() const {
  std::vector<Value> values;
  for_each_alternative(*written_, [&](const Node& other) { values.emplace_back(other); });
  return values;
}

InputError Value::expected(std::string_view what) const {
  std::string found = node_->text.empty() ? "nothing" : fmt::format("'{}'", excerpt(node_->text));
  if (is_map()) found = "a map";
  if (is_list()) found = fmt::format("a list of {}", node_->children.size());
  return error(fmt::format("expected {}, but found {}", what, found));
}

const std::string& Value::text() const {
  if (node_->text.empty()) throw expected("a name");
  return node_->text;
}

bool Value::flag() const {
  const std::string word = lowercase(node_->text);
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  throw expected("true or false");
}

double Value::number(Range range) const {
  const std::optional<double> value = parse_number(node_->text);
  if (!value) throw expected("a number");
  if (!(range.open ? *value > range.low && *value < range.high
                   : *value >= range.low && *value <= range.high)) {
    throw error(
        fmt::format("{} is out of range; it must be {}", excerpt(node_->text), describe(range)));
  }
  return *value;
}

int64_t Value::integer(int64_t low, int64_t high) const {
  std::optional<int64_t> whole = parse_integer(node_->text);
  if (!whole) {
    const std::optional<double> value = parse_number(node_->text);
    if (!value || *value != std::floor(*value)) throw expected("a whole number");
    if (std::abs(*value) < 0x1p53) whole = static_cast<int64_t>(*value);
  }
  if (!whole || *whole < low || *whole > high) {
    throw error(fmt::format("{} is out of range; it must be between {} and {}",
                            excerpt(node_->text), low, high));
  }
  return *whole;
}

size_t Value::choice(std::string_view kind, const Names& names) const {
  const auto found = std::ranges::find(names, text());
  if (found == names.end()) throw error(unknown_name(kind, text(), names));
  return found - names.begin();
}

std::vector<Value> Value::list() const {
  if (!is_list()) throw expected("a list");
  std::vector<Value> items;
  for (const Node& child : node_->children) items.emplace_back(child, choices_);
  return items;
}

std::vector<double> Value::numbers(size_t count, Range range) const {
  if (!is_list() || node_->children.size() != count) {
    throw expected(fmt::format("a list of {} numbers", count));
  }
  std::vector<double> values;
  for (const Value& item : list()) values.push_back(item.number(range));
  return values;
}

Vec3d Value::vector(Range range) const {
  const std::vector<double> values = numbers(3, range);
  return {values[0], values[1], values[2]};
}

Vec2d Value::pair(Range range) const {
  if (!is_list()) return Vec2d(number(range));
  const std::vector<double> values = numbers(2, range);
  return {values[0], values[1]};
}

Vec3d Value::triple(Range range) const { return is_list() ? vector(range) : Vec3d(number(range)); }

Vec3d Value::direction() const {
  const Vec3d result = unit(vector());
  if (result == Vec3d(0)) throw error("a direction cannot be zero");
  return result;
}

void Value::allow_keys(const Names& keys, std::string_view kind) const {
  if (!is_map()) throw expected("a map of keys and values");
  for (const Node& child : node_->children) {
    if (std::ranges::count(keys, child.key) == 0)
      throw child.error(unknown_name(kind, child.key, keys));
  }
}

std::optional<Value> Value::find(std::string_view key) const {
  if (!is_map()) throw expected("a map of keys and values");
  const Node* child = node_->find(key);
  if (child == nullptr) return std::nullopt;
  return Value(*child, choices_);
}

Value Value::at(std::string_view key) const {
  const std::optional<Value> value = find(key);
  if (!value) throw error(fmt::format("'{}' is missing", key));
  return *value;
}

double Value::number_or(std::string_view key, double fallback, Range range) const {
  const std::optional<Value> value = find(key);
  return value ? value->number(range) : fallback;
}

bool Value::flag_or(std::string_view key, bool fallback) const {
  const std::optional<Value> value = find(key);
  return value ? value->flag() : fallback;
}

Vec3d Value::vector_or(std::string_view key, const Vec3d& fallback) const {
  const std::optional<Value> value = find(key);
  return value ? value->vector() : fallback;
}

Vec3d Value::triple_or(std::string_view key, double fallback, Range range) const {
  const std::optional<Value> value = find(key);
  return value ? value->triple(range) : Vec3d(fallback);
}

}  // namespace shadekiln
