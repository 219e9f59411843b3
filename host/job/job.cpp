#include "host/job/job.h"

#include <algorithm>
#include <span>

#include "host/base/files.h"
#include "host/job/defaults.h"

namespace shadekiln {
namespace {

void refuse_sweeps_in(const Node& node) {
  if (node.kind == Node::Kind::kSweep || node.distribution)
    throw node.error("this cannot be swept or drawn");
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

/// The parameters whose textures in an object's own file no output would show.
std::vector<std::string> unwanted_textures(const ObjectSpec& object, const SceneSpec& scene,
                                           const std::vector<OutputSpec>& outputs) {
  const auto wants = [&](std::initializer_list<Output> any) {
    return std::ranges::find_first_of(outputs, any, {}, &OutputSpec::output) != outputs.end();
  };
  std::vector<std::string> unwanted;
  const auto needed_by = [&](std::string_view parameter, std::initializer_list<Output> labels) {
    if (object.material.find(parameter) != nullptr ||
        !(wants({Output::kRgb, Output::kRadiance}) || wants(labels)))
      unwanted.emplace_back(parameter);
  };
  needed_by("albedo", {Output::kAlbedoMap});
  needed_by("roughness", {Output::kRoughnessMap});
  needed_by("metallic", {Output::kMetallicMap});
  needed_by("tint", {});
  if (scene.render.bounces > 0 ||
      std::ranges::count(scene.lights, LightType::kEnvironment, &LightSpec::type) > 0)
    needed_by(kOcclusion.name, {});
  else unwanted.emplace_back(kOcclusion.name);
  needed_by(kEmission.name, {Output::kShadow});
  needed_by(kNormalMap.name, {Output::kNormal, Output::kNormalCamera, Output::kShadow});
  return unwanted;
}

/// A swept value as a word of a key, if it has a short form.
std::string key_word(const Node& value) {
  if (const Node* model = value.find("model")) return model->text;
  if (value.kind != Node::Kind::kScalar) return "";
  if (!Value(value).is_word()) return value.text.substr(0, 6);
  return std::filesystem::path(value.text).stem().string();
}

}  // namespace

Job::Job(Node document, const std::filesystem::path& base, std::string source, JobContext context)
    : root_(std::make_unique<Node>(std::move(document))),
      source_(std::move(source)),
      files_(base, std::move(context.files)),
      first_repeat_(context.first_repeat) {
  const Value job(*root_);
  job.allow_keys({"seed", "image", "render", "objects", "lights", "cameras", "outputs", "variants",
                  "split", "sheet"});
  add_defaults(*root_);
  resolved_ = to_json(*root_);
  axes_ = expand_sweeps(*root_, base);
  draws_ = find_draws(*root_, base);
  for (const char* key : {"seed", "outputs", "variants", "split", "sheet"}) {
    if (const Node* fixed = root_->find(key)) refuse_sweeps_in(*fixed);
  }
  seed_ = job.at("seed").integer(0, INT64_MAX);
  endless_ = job.find("variants") && job.at("variants").node().text == "endless";
  if (endless_ && !context.allows_endless)
    throw job.at("variants")
        .error(
            "an endless job cannot be written; give a number, or stream it with shadekiln.render "
            "in Python");
  if (!endless_)
    repeats_ = job.integer_or<uint64_t>("variants", 1, 1, static_cast<int64_t>(kMaxFrames));
  outputs_ = read_outputs(job.at("outputs"));
  if (const auto split = job.find("split")) split_ = Split::read(*split);
  if (const auto sheet = job.find("sheet")) read_sheet(*sheet);
  count_frames();
  for_each_case([](const SceneSpec& /*scene*/) {});
}

void Job::count_frames() {
  Drawer first(0);
  view_count_ = read(std::vector<size_t>(axes_.size(), 0), first).cameras.size();
  shared_files_ = files_.fixed();
  auto frames = static_cast<double>(view_count_) * static_cast<double>(repeats_);
  for (const Axis& axis : axes_) frames *= static_cast<double>(axis.size());
  if (frames > kMaxFrames)
    throw root_->error(
        fmt::format("the job has {:.3g} frames; the limit is {:g}", frames, kMaxFrames));
  if (endless_) repeats_ = static_cast<uint64_t>(kMaxFrames / frames);
  variant_count_ = repeats_;
  for (const Axis& axis : axes_) variant_count_ *= axis.size();
}

void Job::for_each_case(const std::function<void(const SceneSpec&)>& visit) const {
  visit(variant(0).scene);
  // One file of a pattern reads like another, and a bad asset is skipped when its turn comes.
  size_t probes = draws_.empty() ? 1 : 2;
  for (const auto& draw : draws_)
    probes = max(probes, draw->path.ends_with(".mesh") ? 0 : draw->choices.size());
  std::vector<size_t> steps(axes_.size(), 0);
  const auto visit_probes = [&](size_t count) {
    for (size_t probe = 0; probe < count; ++probe) {
      Drawer drawer(probe);
      visit(read(steps, drawer));
    }
  };
  visit_probes(probes);
  for (size_t axis = 0; axis < axes_.size(); ++axis) {
    const std::vector<const Node*>& sweeps = axes_[axis].sweeps;
    if (sweeps.size() == 1 && axes_[axis].sweeps_assets() && !sweeps[0]->pattern.empty()) continue;
    for (steps[axis] = axes_[axis].size() - 1; steps[axis] > 0; --steps[axis])
      visit_probes(min<size_t>(probes, 2));
  }
}

void Job::read_sheet(const Value& sheet) {
  sheet.allow_keys({"rows", "columns"});
  Names paths;
  for (const Axis& axis : axes_) {
    for (const Node* sweep : axis.sweeps) paths.push_back(sweep->path);
  }
  size_t cells = 1;
  const auto axis_of = [&](const char* side) -> std::optional<size_t> {
    if (!sheet.find(side)) return std::nullopt;
    const std::string& name = sheet.at(side).text();
    const auto found = std::ranges::find_if(axes_, [&](const Axis& axis) {
      return axis.name == name || std::ranges::any_of(axis.sweeps, [&](const Node* sweep) {
               return sweep->path == name || sweep->path.ends_with("." + name);
             });
    });
    if (found == axes_.end())
      throw sheet.at(side).error(unknown_name("swept parameter", name, paths));
    cells *= found->size();
    return found - axes_.begin();
  };
  sheet_ = {axis_of("rows"), axis_of("columns")};
  constexpr size_t kMaxCells = 4096;
  if (sheet_->rows == sheet_->columns)
    throw sheet.error("rows and columns must name different sweeps");
  if (cells > kMaxCells)
    throw sheet.error(fmt::format("it would have {} pictures; the limit is {}", cells, kMaxCells));
  if (outputs_.front().output != Output::kRgb) throw sheet.error("a sheet needs the rgb output");
}

bool Job::draws_per_frame() const {
  return std::ranges::any_of(draws_,
                             [](const auto& draw) { return draw->scope == DrawScope::kFrame; });
}

uint64_t Job::stride_of(size_t axis) const {
  uint64_t stride = 1;
  while (++axis < axes_.size()) stride *= axes_[axis].size();
  return stride;
}

void Job::set_output(const OutputSpec& spec) {
  std::erase_if(outputs_, [&](const OutputSpec& other) { return other.output == spec.output; });
  outputs_.insert(std::ranges::upper_bound(outputs_, spec.output, {}, &OutputSpec::output), spec);
}

const std::string& Job::split_of(const Variant& variant, uint64_t view) const {
  if (!split_) throw std::logic_error("the job has no split");
  const auto asset = std::ranges::find_if(variant.scene.objects, &ObjectSpec::is_swept_asset);
  if (asset != variant.scene.objects.end())
    return split_->by_key(hash_bytes(asset->mesh_name, seed_));
  return repeats_ > 1 ? split_->by_view(variant.repeat, repeats_)
                      : split_->by_view(view, view_count_);
}

SceneSpec Job::read(const std::vector<size_t>& steps, Drawer& drawer) const {
  const Value job(*root_, {steps, &drawer});
  SceneSpec scene = read_scene(job, files_);
  for (ObjectSpec& object : scene.objects)
    object.unwanted_textures = unwanted_textures(object, scene, outputs_);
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

Variant Job::variant(uint64_t index, uint64_t view) const {
  Variant variant{index,   std::vector<size_t>(axes_.size()), 0, 0, hash_bytes("", seed_), {}, {},
                  outputs_};
  for (size_t axis = axes_.size(); axis-- > 0; index /= axes_[axis].size()) {
    variant.steps[axis] = index % axes_[axis].size();
    const uint64_t step_hash = axes_[axis].step_hashes[variant.steps[axis]];
    variant.hash = hash_number(step_hash, variant.hash);
    if (axes_[axis].sweeps_assets()) variant.seed = hash_number(step_hash, variant.seed);
  }
  variant.repeat = first_repeat_ + index;
  if (variant.repeat > 0) {
    variant.hash = hash_number(variant.repeat, variant.hash);
    variant.seed = hash_number(variant.repeat, variant.seed);
  }
  const uint64_t per_variant = hash_number(variant.hash, variant.seed);
  Drawer drawer({variant.seed, per_variant, hash_number(view, per_variant)});
  variant.scene = read(variant.steps, drawer);
  variant.drawn = drawer.values();
  return variant;
}

std::string Job::name_of(const Variant& variant, bool (*left_out)(const Axis&)) const {
  std::string words;
  const std::vector<ObjectSpec>& objects = variant.scene.objects;
  // A key names only what is the same in all of a variant's frames.
  if (std::ranges::none_of(objects, &ObjectSpec::is_swept_asset) && !draws_per_frame()) {
    const auto asset =
        std::ranges::find_if(objects, [](const ObjectSpec& object) { return !object.shape; });
    if (asset != objects.end()) words = asset->mesh.path.stem().string();
  }
  for (size_t axis = 0; axis < axes_.size(); ++axis) {
    const std::string word = key_word(axes_[axis].sweeps.front()->children[variant.steps[axis]]);
    if (!word.empty() && (left_out == nullptr || !left_out(axes_[axis])))
      words += (words.empty() ? "" : "-") + word;
  }
  return words.empty() ? "scene" : safe_for_key(words);
}

std::string Job::key_prefix(const Variant& variant) const {
  const std::string name = name_of(variant);
  return axes_.empty() && repeats_ == 1 && variant.repeat == 0
             ? name
             : fmt::format("{}-{:016x}", name, variant.hash);
}

Json Job::parameters(const Variant& variant) const {
  Json values = Json::object();
  for (size_t axis = 0; axis < axes_.size(); ++axis) {
    for (const Node* sweep : axes_[axis].sweeps)
      values[sweep->path] = to_json(sweep->children[variant.steps[axis]]);
  }
  // A draw can share its path only with a sweep, so the draws before it are not searched.
  const size_t sweep_count = values.size();
  for (const auto& [path, value] : variant.drawn.items()) {
    const std::span swept(values.get_ref<Json::object_t&>().data(), sweep_count);
    const auto found = std::ranges::find(swept, path, &Json::object_t::value_type::first);
    if (found != swept.end()) found->second = value;
    else append_member(values, path, value);
  }
  return values;
}

Json Job::inputs() const {
  Json files = Json::object();
  for (const auto& [name, path] : shared_files_) files[name] = checksum_of(read_file(path));
  // Keys and indices follow the order of the sweeps.
  Json sweeps = Json::array();
  for (const Axis& axis : axes_) {
    for (const Node* sweep : axis.sweeps) sweeps.push_back(sweep->path);
  }
  Json inputs{{"folder", source_}, {"xxh3", files}, {"sweeps", sweeps}};
  // One more file to choose from changes every choice.
  for (const auto& draw : draws_) {
    std::string names;
    for (const Node& choice : draw->choices) names += choice.text + "\n";
    if (!names.empty()) inputs["choices"][draw->path].push_back(checksum_of(names));
  }
  return inputs;
}

std::string frame_key(const std::string& prefix, uint64_t view) {
  return fmt::format("{}-{:04}", prefix, view);
}

}  // namespace shadekiln
