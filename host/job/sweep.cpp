#include "host/job/sweep.h"

#include <algorithm>
#include <unordered_map>

#include "host/base/files.h"
#include "host/base/text.h"
#include "host/models/catalog.h"
#include "host/spec/camera.h"
#include "kernels/math/basis.h"

namespace shadekiln {
namespace {

constexpr int64_t kMaxGeneratedValues = 1'000'000;

Json as_json(const Vec3d& v) { return {v.x, v.y, v.z}; }

Json evenly_spaced(const Value& each) {
  each.allow_keys({"from", "to", "steps"});
  const int64_t steps = each.at("steps").integer(1, kMaxGeneratedValues);
  const bool vectors = each.at("from").is_list() || each.at("to").is_list();
  const Vec3d from = each.at("from").triple();
  const Vec3d to = each.at("to").triple();
  const auto last = static_cast<double>(std::max<int64_t>(steps - 1, 1));
  Json values = Json::array();
  for (int64_t i = 0; i < steps; ++i) {
    const auto step = static_cast<double>(i);
    // Dividing last gives 0.3, not 0.30000000000000004; the clamp keeps rounding within the ends.
    const Vec3d value = glm::clamp((from * (last - step) + to * step) / last, glm::min(from, to),
                                   glm::max(from, to));
    values.push_back(vectors ? as_json(value) : Json(value.x));
  }
  return values;
}

Json hemisphere_directions(const Value& each, bool camera_space) {
  each.allow_keys({"hemisphere", "pole"});
  const auto count = static_cast<uint32_t>(each.at("hemisphere").integer(1, kMaxGeneratedValues));
  const std::optional<Value> pole = each.find("pole");
  const Vec3d default_pole = camera_space ? Vec3d(0, 0, 1) : Vec3d(0, 1, 0);
  const auto basis = Basis<double>::about(pole ? pole->direction() : default_pole);
  Json values = Json::array();
  for (uint32_t i = 0; i < count; ++i) {
    const Vec3d about_y = spiral_direction(i, count, 0, 1);
    values.push_back(as_json(basis.to_world({about_y.z, about_y.x, about_y.y})));
  }
  return values;
}

InputError too_many_values(const Node& node) {
  return node.error(fmt::format("the job's sweeps generate more than the limit of {} values",
                                kMaxGeneratedValues));
}

/// One value to a line: a number, or several with spaces or commas between them. `total` counts
/// the job's generated values.
Json values_in_file(const Value& each, InputFiles& files, size_t& total) {
  constexpr size_t kMostNumbers = 16;
  each.allow_keys({"file"});
  auto [file, text] = files.read(each.at("file"));
  std::ranges::replace(text, ',', ' ');
  Json values = Json::array();
  for (LineReader lines(file.path, text); lines.next_line();) {
    lines.drop_comment();
    Json row = Json::array();
    while (!lines.peek_word().empty()) {
      if (row.size() == kMostNumbers)
        throw lines.error(
            fmt::format("a value has at most {} numbers; give each value a line", kMostNumbers));
      row.push_back(lines.next_number("a value"));
    }
    if (!row.empty() && ++total > kMaxGeneratedValues) throw too_many_values(each.node());
    if (row.size() == 1) row = Json(row[0]);
    if (!values.empty() && !row.empty() && row.size() != values[0].size()) {
      throw lines.error(fmt::format("expected {} numbers, as on the first line", values[0].size()));
    }
    if (!row.empty()) values.push_back(row);
  }
  return values;
}

const std::vector<std::string>& matching_files(const FilePattern& pattern, const Value& place,
                                               InputFiles& files) {
  const std::vector<std::string>& found = files.match(pattern);
  if (!found.empty()) return found;
  throw place.error(
      fmt::format("no {} matches {}{}", pattern.is_for_meshes ? "mesh" : "file",
                  (files.base() / pattern.text).string(),
                  files.left_out().empty() ? "" : "; " + files.left_out().begin()->second));
}

/// Before any is made, so that a job past the limit is refused at once.
void count_generated(const Node& node, size_t& total, double& variants) {
  const Node* each = node.find("each");
  for (const char* key : {"steps", "hemisphere"}) {
    if (each == nullptr || each->find(key) == nullptr) continue;
    const int64_t count = Value(*each).at(key).integer(1, kMaxGeneratedValues);
    total += count;
    if (node.find("axis") == nullptr) variants *= static_cast<double>(count);
  }
  if (variants > kMaxFrames)
    throw node.error(
        fmt::format("the job has {:.3g} frames or more; the limit is {:g}", variants, kMaxFrames));
  if (total > kMaxGeneratedValues) throw too_many_values(node);
  for (const Node& child : node.children) count_generated(child, total, variants);
}

class SweepFinder {
 public:
  SweepFinder(InputFiles& files, size_t generated) : files_(files), generated_(generated) {}

  void search(Node& node, bool camera_space) {
    if (node.find("each") != nullptr) {
      expand(node, camera_space);
      return;
    }
    const Node* space = node.find("space");
    for (Node& child : node.children) search(child, space != nullptr && space->text == "camera");
  }

  std::vector<Axis> axes;

 private:
  static void refuse_nested(const Node& node) {
    if (node.find("each") != nullptr) throw node.error("an `each` cannot stand inside another");
    for (const Node& child : node.children) refuse_nested(child);
  }

  Json generate(const Value& each, bool camera_space) {
    if (each.find("hemisphere")) return hemisphere_directions(each, camera_space);
    if (each.find("file")) return values_in_file(each, files_, generated_);
    each.allow_keys({"from", "to", "steps", "hemisphere", "file"});
    return evenly_spaced(each);
  }

  void expand(Node& node, bool camera_space) {
    const Value sweep(node);
    sweep.allow_keys({"each", "axis"});
    const Value each = sweep.at("each");
    refuse_nested(each.node());
    std::vector<Node> values;
    if (each.is_list()) values = each.node().children;
    else if (!each.is_map()) values = named_values(node, node.key, each, files_);
    else
      for (const Json& value : generate(each, camera_space)) values.push_back(node.stand_in(value));
    if (values.empty()) throw each.error("there is no value to sweep over");

    const std::optional<Value> axis = sweep.find("axis");
    const std::string name = axis ? axis->text() : "";
    node.kind = Node::Kind::kSweep;
    node.children = std::move(values);
    node.axis =
        name.empty() ? axes.size() : named_axes_.try_emplace(name, axes.size()).first->second;
    if (node.axis == axes.size()) axes.push_back({name, {}, {}});
    axes[node.axis].sweeps.push_back(&node);
    if (node.key == "mesh") axes[node.axis].has_meshes = true;
    if (node.children.size() != axes[node.axis].size()) {
      throw node.error(fmt::format("this list has {} values, but axis '{}' has {}",
                                   node.children.size(), name, axes[node.axis].size()));
    }
  }

  InputFiles& files_;
  size_t generated_;
  std::unordered_map<std::string, size_t> named_axes_;
};

uint64_t hash_node(const Node& node, uint64_t seed) {
  // By a number's value and not its spelling; by a name's bytes, which JSON may not be able to
  // hold.
  const std::optional<double> number = parse_number(node.text);
  uint64_t hash =
      hash_bytes(fmt::format("{}={};{}", node.key, number ? fmt::format("{}", *number) : node.text,
                             node.children.size()),
                 seed);
  // The order of a list counts, and that of a map does not.
  const uint64_t own = hash;
  for (const Node& child : node.children)
    hash = node.kind == Node::Kind::kMap ? hash + hash_node(child, own) : hash_node(child, hash);
  return hash;
}

void hash_steps(Axis& axis) {
  std::unordered_map<uint64_t, uint64_t> repeats;
  for (size_t step = 0; step < axis.size(); ++step) {
    uint64_t hash = 0;
    for (const Node* sweep : axis.sweeps)
      hash = hash_node(sweep->children[step], hash_bytes(sweep->path, hash));
    // A value that is listed twice still gives two frames.
    axis.step_hashes.push_back(hash + repeats[hash]++);
  }
}

}  // namespace

std::vector<Node> named_values(const Node& node, const std::string& key, const Value& word,
                               InputFiles& files) {
  std::vector<Node> values;
  if (key == "model" && word.text() == "all") {
    for (const std::string_view model : models_without_passes())
      values.push_back(node.stand_in(model));
    return values;
  }
  for (const std::string& file : matching_files({word.text(), key == "mesh"}, word, files))
    values.emplace_back(node.stand_in(file)).pattern = word.text();
  return values;
}

std::vector<Axis> expand_sweeps(Node& root, InputFiles& files) {
  size_t generated = 0;
  double variants = 1;
  count_generated(root, generated, variants);
  SweepFinder finder(files, generated);
  for (Node& child : root.children) finder.search(child, false);
  for (Axis& axis : finder.axes) hash_steps(axis);
  return std::move(finder.axes);
}

}  // namespace shadekiln
