#include "host/job/draws.h"

#include "host/base/files.h"
#include "host/job/sweep.h"
#include "host/job/value.h"
#include "kernels/math/basis.h"
#include "kernels/math/sampling.h"

namespace shadekiln {
namespace {

using DrawKind = Distribution::Kind;
constexpr std::array<std::string_view, 4> kDrawNames{"uniform", "log_uniform", "choice", "cone"};

void refuse_sweeps_in_draw(const Node& node) {
  if (node.kind == Node::Kind::kSweep) throw node.error("an `each` cannot stand inside a draw");
  for (const Node& child : node.children) refuse_sweeps_in_draw(child);
}

void read_bounds(const Value& bounds, Distribution& distribution) {
  const std::vector<Value> ends = bounds.list();
  if (ends.size() != 2) throw bounds.error("expected [low, high]");
  const Range range = distribution.kind == DrawKind::kLogUniform ? kPositive : Range{};
  distribution.is_vector = ends[0].is_list() || ends[1].is_list();
  const size_t count = distribution.is_vector ? ends[ends[0].is_list() ? 0 : 1].list().size() : 1;
  const auto read = [&](const Value& end) {
    return end.is_list() ? end.numbers(count, range) : std::vector(count, end.number(range));
  };
  distribution.low = read(ends[0]);
  distribution.high = read(ends[1]);
  for (size_t i = 0; i < count; ++i) {
    if (distribution.low[i] > distribution.high[i])
      throw bounds.error("the low end is above the high one");
  }
}

class DrawFinder {
 public:
  explicit DrawFinder(InputFiles& files) : files_(files) {}

  void search(Node& node, const std::string& key) {
    const auto* name = std::ranges::find_if(
        kDrawNames, [&](std::string_view word) { return node.find(word) != nullptr; });
    if (name != kDrawNames.end())
      add(node, read(node, key, static_cast<DrawKind>(name - kDrawNames.begin())));
    else if (key == "rotate" && node.text == "random") add(node, {DrawKind::kRotation});
    else
      for (Node& child : node.children)
        search(child, node.kind == Node::Kind::kSweep ? key : child.key);
  }

  std::vector<std::shared_ptr<const Distribution>> found;

 private:
  void add(Node& node, Distribution distribution) {
    distribution.path = path_without_sweeps(node.path);
    found.push_back(node.distribution = std::make_shared<Distribution>(std::move(distribution)));
  }

  Distribution read(Node& node, const std::string& key, DrawKind kind) {
    refuse_sweeps_in_draw(node);
    const Value draw(node);
    const std::string_view name = kDrawNames[static_cast<size_t>(kind)];
    draw.allow_keys(kind == DrawKind::kCone ? Names{name, "max_angle", "per"} : Names{name, "per"});
    Distribution distribution{
        kind, draw.choice_or("per", DrawScope::kAsset, {"asset", "variant", "frame"})};
    const Value given = draw.at(name);
    if (kind == DrawKind::kCone) {
      const Vec3d axis = given.direction();
      distribution.low = {axis.x, axis.y, axis.z};
      distribution.high = {draw.at("max_angle").number({0, 180})};
    } else if (kind != DrawKind::kChoice) {
      read_bounds(given, distribution);
    } else if (given.is_list()) {
      std::vector<Node> choices = given.node().children;
      if (choices.empty()) throw given.error("there is nothing to choose from");
      for (Node& choice : choices) search(choice, key);
      distribution.choices = std::make_shared<const std::vector<Node>>(std::move(choices));
    } else {
      distribution.choices = files_.remember<std::vector<Node>>(
          fmt::format("choice {} {}", key, given.text()),
          [&] { return named_values(node, key, given, files_); });
    }
    return distribution;
  }

  InputFiles& files_;
};

}  // namespace

std::string path_without_sweeps(std::string path) {
  constexpr std::string_view kStep = ".each.";
  if (const size_t start = path.find(kStep); start != std::string::npos)
    path.erase(start, min(path.find('.', start + kStep.size()), path.size()) - start);
  return path;
}

std::vector<std::shared_ptr<const Distribution>> find_draws(Node& root, InputFiles& files) {
  DrawFinder finder(files);
  for (Node& child : root.children) finder.search(child, child.key);
  return std::move(finder.found);
}

void for_each_alternative(const Node& node, const std::function<void(const Node&)>& visit) {
  const std::vector<Node>* others = node.kind == Node::Kind::kSweep ? &node.children
                                    : node.distribution ? node.distribution->choices.get()
                                                        : nullptr;
  if (others == nullptr) visit(node);
  else
    for (const Node& other : *others) for_each_alternative(other, visit);
}

double uniform_of(uint64_t key, uint64_t counter) {
  return static_cast<double>(hash_number(counter, key) >> 11U) * 0x1p-53;
}

uint64_t Drawer::key_for(std::string_view path, DrawScope scope) const {
  return hash_bytes(path, keys_[static_cast<size_t>(scope)]);
}

Json Drawer::draw_numbers(const Distribution& distribution, uint64_t key) const {
  const auto u = [&](size_t i) {
    return probe_ ? static_cast<double>(*probe_ % 2) : uniform_of(key, i);
  };
  const std::vector<double>& low = distribution.low;
  const std::vector<double>& high = distribution.high;
  // Turns about x, y and z cover rotations with a density of cos y.
  if (distribution.kind == DrawKind::kRotation)
    return {360 * u(0) - 180, std::asin(2 * u(1) - 1) * 180 / kPi, 360 * u(2) - 180};
  if (distribution.kind == DrawKind::kCone) {
    const Vec3d v =
        Basis<double>::about({low[0], low[1], low[2]})
            .to_world(direction_at_height(1 - u(0) * (1 - cos_pi(high[0] / 180)), u(1)));
    return {v.x, v.y, v.z};
  }
  Json numbers = Json::array();
  for (size_t i = 0; i < low.size(); ++i) {
    const double number = distribution.kind == DrawKind::kUniform
                              ? std::lerp(low[i], high[i], u(i))
                              : low[i] * std::pow(high[i] / low[i], u(i));
    numbers.push_back(clamp(number, low[i], high[i]));
  }
  return distribution.is_vector ? numbers : numbers[0];
}

const Node& Drawer::choose(const std::vector<Node>& choices, uint64_t key) const {
  constexpr uint64_t kMostTries = 256;
  const Node* choice = &choices[probe_.value_or(key) % choices.size()];
  for (uint64_t tries = 1; excluded_.contains(choice) && tries < kMostTries; ++tries)
    choice = &choices[hash_number(tries, key) % choices.size()];
  return *choice;
}

void Drawer::remember(std::string path, Json value) {
  if (probe_ || paths_.contains(path)) return;
  paths_.insert(values_.emplace_back(std::move(path), std::move(value)).first);
}

Json Drawer::take_values() {
  paths_.clear();
  Json values = object_with_room(values_.size());
  for (auto& [path, value] : std::exchange(values_, {}))
    append_member(values, std::move(path), std::move(value));
  return values;
}

const Node& Drawer::draw(const Node& node, int copy) {
  const Distribution& distribution = *node.distribution;
  std::string path = distribution.path;
  // After "lights.N".
  if (copy >= 0)
    path.insert(min(path.find('.', path.find('.') + 1), path.size()), fmt::format(".{}", copy));
  const uint64_t key = key_for(path, distribution.scope);

  if (distribution.kind == DrawKind::kChoice) {
    const Node& choice = choose(*distribution.choices, key);
    remember(std::move(path), to_json(choice));
    return choice;
  }
  const auto [found, added] = drawn_.try_emplace({&node, copy});
  if (added) {
    Json numbers = draw_numbers(distribution, key);
    found->second = node.stand_in(numbers);
    remember(std::move(path), std::move(numbers));
  }
  return found->second;
}

}  // namespace shadekiln
