#include "host/job/job.h"

#include <algorithm>

#include "host/base/files.h"
#include "host/job/defaults.h"

namespace shadekiln {
namespace {

constexpr double kMaxFrames = 1e12;

void refuse_sweeps_in(const Node& node) {
  if (node.kind == Node::Kind::kSweep) throw node.error("this cannot be swept");
  for (const Node& child : node.children) refuse_sweeps_in(child);
}

/// WebDataset ends a key at its first dot, and shells and file systems mind other characters.
std::string safe_for_key(std::string_view text) {
  constexpr size_t kMaxLength = 96;
  std::string result(text.substr(0, kMaxLength));
  const auto unsafe = [](unsigned char c) { return c > 127 || (std::isalnum(c) == 0 && c != '-'); };
  std::ranges::replace_if(result, unsafe, '_');
  if (result.starts_with('-')) result[0] = '_';
  return result;
}

/// A swept value as a word of a key, if it has a short form.
std::string key_word(const Node& value) {
  if (const Node* model = value.find("model")) return model->text;
  if (value.kind != Node::Kind::kScalar) return "";
  if (!Value(value).is_word()) return value.text.substr(0, 6);
  return std::filesystem::path(value.text).stem().string();
}

}  // namespace

Job::Job(Node document, const std::filesystem::path& base, std::string source)
    : root_(std::make_unique<Node>(std::move(document))), source_(std::move(source)), files_(base) {
  const Value job(*root_);
  job.allow_keys({"seed", "image", "render", "objects", "lights", "cameras", "outputs"});
  add_defaults(*root_);
  resolved_ = to_json(*root_);
  axes_ = expand_sweeps(*root_, base);
  refuse_sweeps_in(*root_->find("seed"));
  refuse_sweeps_in(*root_->find("outputs"));
  seed_ = job.at("seed").integer(0, INT64_MAX);
  outputs_ = read_outputs(job.at("outputs"));
  check_sweeps();
}

void Job::check_sweeps() {
  std::vector<size_t> steps(axes_.size(), 0);
  view_count_ = read(steps).cameras.size();
  shared_files_ = files_.fixed();
  auto frames = static_cast<double>(view_count_);
  for (const Axis& axis : axes_) frames *= static_cast<double>(axis.size());
  if (frames > kMaxFrames) {
    throw root_->error(
        fmt::format("the job has {:.3g} frames; the limit is {:g}", frames, kMaxFrames));
  }
  for (size_t axis = 0; axis < axes_.size(); ++axis) {
    variant_count_ *= axes_[axis].size();
    for (steps[axis] = axes_[axis].size() - 1; steps[axis] > 0; --steps[axis]) (void)read(steps);
  }
}

SceneSpec Job::read(const std::vector<size_t>& steps) const {
  const Value job(*root_, steps);
  SceneSpec scene = read_scene(job, files_);
  if (view_count_ != 0 && scene.cameras.size() != view_count_) {
    throw job.at("cameras").error("every variant must have the same number of cameras");
  }
  const bool ids_in_png = std::ranges::any_of(outputs_, [](const OutputSpec& spec) {
    return spec.output == Output::kInstance && spec.type == FileType::kPng16;
  });
  for (size_t i = 0; ids_in_png && i < scene.objects.size(); ++i) {
    if (scene.objects[i].id > UINT16_MAX) {
      throw job.at("objects").list()[i].error(
          fmt::format("id {} does not fit png16, which ends at 65535; write instance as npy",
                      scene.objects[i].id));
    }
  }
  return scene;
}

Variant Job::variant(uint64_t index) const {
  Variant variant{index, std::vector<size_t>(axes_.size()), 0, {}, hash_bytes("", seed_), outputs_};
  for (size_t axis = axes_.size(); axis-- > 0; index /= axes_[axis].size()) {
    variant.steps[axis] = index % axes_[axis].size();
    const uint64_t step_hash = axes_[axis].step_hashes[variant.steps[axis]];
    const std::string_view bytes(reinterpret_cast<const char*>(&step_hash), sizeof(step_hash));
    variant.hash = hash_bytes(bytes, variant.hash);
    if (std::ranges::count(axes_[axis].sweeps, "mesh", &Node::key) > 0)
      variant.seed = hash_bytes(bytes, variant.seed);
  }
  variant.scene = read(variant.steps);

  return variant;
}

std::string Job::key_prefix(const Variant& variant) const {
  std::string words;
  const std::vector<ObjectSpec>& objects = variant.scene.objects;
  if (std::ranges::none_of(objects, &ObjectSpec::is_swept_asset)) {
    const auto asset =
        std::ranges::find_if(objects, [](const ObjectSpec& object) { return !object.shape; });
    if (asset != objects.end()) words = asset->mesh.path.stem().string();
  }
  for (size_t axis = 0; axis < axes_.size(); ++axis) {
    const std::string word = key_word(axes_[axis].sweeps.front()->children[variant.steps[axis]]);
    if (!word.empty()) words += (words.empty() ? "" : "-") + word;
  }
  const std::string name = words.empty() ? "scene" : safe_for_key(words);
  return axes_.empty() ? name : fmt::format("{}-{:016x}", name, variant.hash);
}

Json Job::parameters(const Variant& variant) const {
  Json values = Json::object();
  for (size_t axis = 0; axis < axes_.size(); ++axis) {
    for (const Node* sweep : axes_[axis].sweeps)
      values[sweep->path] = to_json(sweep->children[variant.steps[axis]]);
  }
  return values;
}

Json Job::inputs() const {
  Json files = Json::object();
  for (const auto& [name, path] : shared_files_)
    files[name] = fmt::format("{:016x}", hash_bytes(read_file(path)));
  // Keys and indices follow the order of the sweeps.
  Json sweeps = Json::array();
  for (const Axis& axis : axes_) {
    for (const Node* sweep : axis.sweeps) sweeps.push_back(sweep->path);
  }
  return {{"folder", source_}, {"xxh3", files}, {"sweeps", sweeps}};
}

std::string frame_key(const std::string& prefix, uint64_t view) {
  return fmt::format("{}-{:04}", prefix, view);
}

}  // namespace shadekiln
