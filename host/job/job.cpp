#include "host/job/job.h"

#include <algorithm>
#include <unordered_map>

#include "host/base/files.h"
#include "host/job/defaults.h"

namespace shadekiln {
namespace {

void refuse_sweeps_in(const Node& node) {
  if (node.kind == Node::Kind::kSweep || node.distribution)
    throw node.error("this cannot be swept or drawn");
  for (const Node& child : node.children) refuse_sweeps_in(child);
}

/// The parameters whose textures in an object's own file no output would show.
std::vector<std::string> unwanted_textures(const ObjectSpec& object, bool uses_occlusion,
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
  if (uses_occlusion) needed_by(kOcclusion.name, {});
  else unwanted.emplace_back(kOcclusion.name);
  needed_by(kEmission.name, {Output::kShadow});
  needed_by(kNormalMap.name, {Output::kNormal, Output::kNormalCamera, Output::kShadow});
  return unwanted;
}

}  // namespace

Job::Job(Node document, const std::filesystem::path& base, std::string source, JobContext context)
    : root_(std::make_unique<Node>(std::move(document))),
      source_(std::move(source)),
      files_(base, std::move(context.files), std::move(context.output)),
      first_repeat_(context.first_repeat) {
  const Value job(*root_);
  job.allow_keys({"seed", "image", "render", "objects", "lights", "cameras", "outputs", "variants",
                  "split", "sheet", "categories"});
  add_defaults(*root_);
  resolved_ = to_json(*root_);
  axes_ = expand_sweeps(*root_, files_);
  draws_ = find_draws(*root_, files_);
  draws_per_frame_ = std::ranges::any_of(
      draws_, [](const auto& draw) { return draw->scope == DrawScope::kFrame; });
  for (const char* key : {"seed", "outputs", "variants", "split", "sheet", "categories"}) {
    if (const Node* fixed = root_->find(key)) refuse_sweeps_in(*fixed);
  }
  catalog_ = {*root_, base};
  keys_ = FrameKeys::of(axes_);
  seed_ = job.at("seed").integer(0, INT64_MAX);
  endless_ = job.find("variants") && job.at("variants").node().text == "endless";
  if (endless_ && !context.allows_endless)
    throw job.at("variants")
        .error(
            "an endless job cannot be written; give a number, or stream it with shadekiln.render "
            "in Python");
  if (!endless_)
    keys_.repeats = job.integer_or<uint64_t>("variants", 1, 1, static_cast<int64_t>(kMaxFrames));
  outputs_ = read_outputs(job.at("outputs"));
  if (const auto split = job.find("split")) split_ = Split::read(*split);
  if (const auto sheet = job.find("sheet")) read_sheet(*sheet);
  count_frames();
  for_each_other_case([](const SceneSpec& /*scene*/) {});
}

void Job::count_frames() {
  const SceneSpec first = variant(0).scene;
  keys_.views = first.cameras.size();
  keys_.stem = stem_of(first);
  auto frames = static_cast<double>(keys_.views) * static_cast<double>(keys_.repeats);
  for (const Axis& axis : axes_) frames *= static_cast<double>(axis.size());
  if (frames > kMaxFrames)
    throw root_->error(
        fmt::format("the job has {:.3g} frames; the limit is {:g}", frames, kMaxFrames));
  if (endless_) keys_.repeats = static_cast<uint64_t>(kMaxFrames / frames);
}

void Job::for_each_case(const std::function<void(const SceneSpec&)>& visit) const {
  visit(variant(0).scene);
  for_each_other_case(visit);
}

void Job::for_each_other_case(const std::function<void(const SceneSpec&)>& visit) const {
  // One mesh or image of a pattern reads like another, and a bad one is dealt with in its turn.
  const auto are_alike = [](const std::string& path, bool is_of_pattern) {
    return is_of_pattern && !path.starts_with("cameras");
  };
  size_t probes = draws_.empty() ? 1 : 2;
  for (const auto& draw : draws_) {
    if (!draw->path.ends_with(".mesh") && !are_alike(draw->path, draw->is_of_pattern()))
      probes = max(probes, draw->choice_count());
  }
  std::vector<size_t> steps(axes_.size(), 0);
  const auto visit_probes = [&](size_t count) {
    for (size_t probe = 0; probe < count; ++probe) {
      Drawer drawer(probe);
      visit(read(steps, drawer));
    }
  };
  if (!draws_.empty()) visit_probes(probes);
  for (size_t axis = 0; axis < axes_.size(); ++axis) {
    const std::vector<const Node*>& sweeps = axes_[axis].sweeps;
    if (std::ranges::all_of(sweeps, [&](const Node* sweep) {
          return are_alike(sweep->path, !sweep->children.front().pattern.empty());
        }))
      continue;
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

uint64_t Job::stride_of(size_t axis) const {
  uint64_t stride = 1;
  while (++axis < axes_.size()) stride *= axes_[axis].size();
  return stride;
}

void Job::set_output(const OutputSpec& spec) {
  std::erase_if(outputs_, [&](const OutputSpec& other) { return other.output == spec.output; });
  outputs_.insert(std::ranges::upper_bound(outputs_, spec.output, {}, &OutputSpec::output), spec);
}

const std::string& Job::split_of(const Variant& variant, uint64_t view,
                                 std::optional<uint64_t> repeats) const {
  if (!split_) throw std::logic_error("the job has no split");
  const auto asset = std::ranges::find_if(variant.scene.objects, &ObjectSpec::is_swept_asset);
  if (asset != variant.scene.objects.end())
    return split_->by_key(hash_bytes(asset->mesh.name, seed_));
  const uint64_t count = repeats.value_or(keys_.repeats);
  return count > 1 ? split_->by_view(variant.repeat, count) : split_->by_view(view, keys_.views);
}

SceneSpec Job::read(const std::vector<size_t>& steps, Drawer& drawer) const {
  const Value job(*root_, {steps, &drawer});
  SceneSpec scene = read_scene(job, files_);
  // With shadows, rays darken the creases that an asset's occlusion map would.
  const bool uses_occlusion =
      !scene.render.shadows &&
      (scene.render.bounces > 0 ||
       std::ranges::count(scene.lights, LightType::kEnvironment, &LightSpec::type) > 0);
  for (ObjectSpec& object : scene.objects) {
    object.unwanted_textures = unwanted_textures(object, uses_occlusion, outputs_);
    if (object.is_named_by_file)
      object.category = catalog_.assets().at(object.mesh.name).category();
  }
  if (keys_.views != 0 && scene.cameras.size() != keys_.views) {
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

Variant Job::variant(uint64_t index, uint64_t view, const std::set<std::string>& unusable,
                     const std::vector<FileReference>& met) const {
  Variant variant{index,
                  keys_.steps_of(index),
                  first_repeat_ + index / variants_per_repeat(),
                  0,
                  hash_bytes("", seed_),
                  {},
                  {},
                  outputs_};
  variant.hash = keys_.hash_of(variant.steps, variant.repeat);
  for (size_t axis = axes_.size(); axis-- > 0;) {
    if (axes_[axis].sweeps_assets())
      variant.seed = hash_number(axes_[axis].step_hashes[variant.steps[axis]], variant.seed);
  }
  if (variant.repeat > 0) variant.seed = hash_number(variant.repeat, variant.seed);
  const uint64_t per_variant = hash_number(variant.hash, variant.seed);

  Drawer::Excluded excluded;
  const auto pass_over = [&](const FileReference& file) {
    if (file.choice != nullptr && unusable.contains(file.name) &&
        excluded.insert(file.choice).second)
      variant.passed_over.push_back(file);
  };
  for (const FileReference& file : met) pass_over(file);
  for (;;) {
    Drawer drawer({variant.seed, per_variant, hash_number(view, per_variant)}, excluded);
    variant.scene = read(variant.steps, drawer);
    variant.drawn = drawer.take_values();
    if (unusable.empty()) return variant;
    const size_t excluded_before = excluded.size();
    variant.scene.for_each_file(pass_over);
    if (excluded.size() == excluded_before) return variant;
  }
}

/// A key names only what is the same in all of a variant's frames.
std::string Job::stem_of(const SceneSpec& scene) const {
  if (draws_per_frame_ || std::ranges::any_of(scene.objects, &ObjectSpec::is_swept_asset))
    return "";
  const auto asset =
      std::ranges::find_if(scene.objects, [](const ObjectSpec& object) { return !object.shape; });
  return asset == scene.objects.end() ? "" : asset->mesh.path.stem().string();
}

std::string Job::name_of(const Variant& variant, bool (*left_out)(const Axis&)) const {
  return keys_.name_of(stem_of(variant.scene), variant.steps,
                       [&](size_t axis) { return left_out == nullptr || !left_out(axes_[axis]); });
}

std::string Job::key_prefix(const Variant& variant, std::optional<uint64_t> repeats) const {
  return keys_.prefix(name_of(variant), variant.hash, repeats.value_or(keys_.repeats));
}

Json Job::parameters(const Variant& variant) const {
  size_t count = variant.drawn.size();
  for (const Axis& axis : axes_) count += axis.sweeps.size();
  Json values = object_with_room(count);
  auto& members = values.get_ref<Json::object_t&>();
  // A draw can share its path only with a sweep, whose value it then is.
  std::unordered_map<std::string_view, size_t> swept;
  for (size_t axis = 0; axis < axes_.size(); ++axis) {
    for (const Node* sweep : axes_[axis].sweeps) {
      if (!variant.drawn.empty()) swept[sweep->path] = members.size();
      append_member(values, sweep->path, to_json(sweep->children[variant.steps[axis]]));
    }
  }
  for (const auto& [path, value] : variant.drawn.items()) {
    const auto found = swept.find(path);
    if (found != swept.end()) members.data()[found->second].second = value;
    else append_member(values, path, value);
  }
  return values;
}

std::map<std::string, std::vector<std::string>> Job::choice_checksums() const {
  std::map<std::string, std::vector<std::string>> by_path;
  std::map<const void*, std::string> by_list;
  for (const auto& draw : draws_) {
    if (!draw->choices) continue;
    std::string& checksum = by_list[draw->choices.get()];
    if (checksum.empty()) {
      std::string names;
      for (const Node& choice : *draw->choices) names += choice.text + "\n";
      checksum = checksum_of(names);
    }
    by_path[draw->path].push_back(checksum);
  }
  return by_path;
}

}  // namespace shadekiln
