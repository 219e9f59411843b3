#include "host/job/frame_keys.h"

#include <charconv>

#include "host/base/files.h"

namespace shadekiln {
namespace {

/// WebDataset ends a key at its first dot, and shells and file systems mind other characters.
std::string safe_for_key(std::string_view text) {
  constexpr size_t kMaxLength = 96;
  std::string result(text.substr(0, kMaxLength));
  const auto unsafe = [](unsigned char c) { return c > 127 || (std::isalnum(c) == 0 && c != '-'); };
  std::ranges::replace_if(result, unsafe, '_');
  if (result.starts_with('-')) result[0] = '_';
  return result;
}

/// So that JSON can hold it. A key would lose those bytes anyway.
std::string ascii_only(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c > 127; }, '_');
  return text;
}

/// A swept value as a word of a key, if it has a short form.
std::string key_word(const Node& value) {
  if (const Node* model = value.find("model")) return model->text;
  if (value.kind != Node::Kind::kScalar) return "";
  if (!Value(value).is_word()) return value.text.substr(0, 6);
  return std::filesystem::path(value.text).stem().string();
}

}  // namespace

FrameKeys FrameKeys::of(const std::vector<Axis>& axes) {
  FrameKeys keys;
  for (const Axis& axis : axes) {
    if (axis.sweeps_assets() && !keys.asset_axis) keys.asset_axis = keys.axes.size();
    Steps& steps = keys.axes.emplace_back(Steps{axis.step_hashes, {}});
    for (const Node& value : axis.sweeps.front()->children)
      steps.words.push_back(ascii_only(key_word(value)));
  }
  return keys;
}

FrameKeys FrameKeys::from_json(const Json& json) {
  FrameKeys keys{.stem = json.at("stem"), .repeats = json.at("repeats"), .views = json.at("views")};
  if (json.contains("asset_axis")) keys.asset_axis = json["asset_axis"].get<size_t>();
  for (const Json& axis : json.at("axes"))
    keys.axes.push_back({axis.at("hashes").get<std::vector<uint64_t>>(),
                         axis.at("words").get<std::vector<std::string>>()});
  return keys;
}

Json FrameKeys::as_json() const {
  Json json{{"stem", ascii_only(stem)}, {"repeats", repeats}, {"views", views}};
  if (asset_axis) json["asset_axis"] = *asset_axis;
  json["axes"] = Json::array();
  for (const Steps& axis : axes)
    json["axes"].push_back({{"hashes", axis.hashes}, {"words", axis.words}});
  return json;
}

uint64_t FrameKeys::variants_per_repeat() const {
  uint64_t count = 1;
  for (const Steps& axis : axes) count *= axis.hashes.size();
  return count;
}

std::vector<size_t> FrameKeys::steps_of(uint64_t variant) const {
  std::vector<size_t> steps(axes.size());
  for (size_t axis = axes.size(); axis-- > 0; variant /= axes[axis].hashes.size())
    steps[axis] = variant % axes[axis].hashes.size();
  return steps;
}

uint64_t FrameKeys::hash_of(const std::vector<size_t>& steps, uint64_t repeat) const {
  uint64_t hash = 0;
  for (size_t axis = axes.size(); axis-- > 0;)
    hash = hash_number(axes[axis].hashes[steps[axis]], hash);
  return repeat > 0 ? hash_number(repeat, hash) : hash;
}

uint64_t FrameKeys::hash_in(std::string_view key, uint64_t repeat, bool has_sweeps) {
  constexpr size_t kHashDigits = 16;
  const size_t end = key.rfind('-');
  uint64_t hash = 0;
  if ((has_sweeps || repeat > 0) && end != std::string_view::npos && end >= kHashDigits)
    std::from_chars(&key[end - kHashDigits], &key[end], hash, 16);
  return hash;
}

std::string FrameKeys::name_of(std::string first_word, const std::vector<size_t>& steps,
                               const std::function<bool(size_t)>& is_named) const {
  std::string words = std::move(first_word);
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    const std::string& word = axes[axis].words[steps[axis]];
    if (!word.empty() && (!is_named || is_named(axis))) words += (words.empty() ? "" : "-") + word;
  }
  return words.empty() ? "scene" : safe_for_key(words);
}

std::string FrameKeys::prefix(const std::string& name, uint64_t hash, uint64_t repeats_then) const {
  return axes.empty() && repeats_then == 1 && hash == 0 ? name
                                                        : fmt::format("{}-{:016x}", name, hash);
}

std::string frame_key(const std::string& prefix, uint64_t view) {
  return fmt::format("{}-{:04}", prefix, view);
}

}  // namespace shadekiln
