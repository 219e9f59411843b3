#include "host/job/load_job.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "host/base/text.h"
#include "host/job/defaults.h"

namespace shadekiln {
namespace {

namespace fs = std::filesystem;

Node job_for_assets(const Json& mesh, const fs::path& input) {
  return document_from_json({{"objects", Json::array({{{"mesh", mesh}, {"normalize", true}}})},
                             {"render", {{"samples", 64}, {"bounces", 4}, {"estimator", "fast"}}}},
                            input.string());
}

bool is_job_file(const fs::path& file) {
  const std::string extension = lowercase(file.extension().string());
  return extension == ".yaml" || extension == ".yml" || extension == ".json";
}

void set_view_count(Node& job, const std::string& count) {
  // A job's one generator keeps its other settings.
  const Node& cameras = *job.find("cameras");
  if (cameras.kind == Node::Kind::kList && cameras.children.size() == 1) {
    for (const char* generator : {"sphere", "hemisphere", "orbit"}) {
      if (cameras.children[0].find(generator) != nullptr) {
        assign(job, fmt::format("cameras.0.{}={}", generator, count), "--views");
        return;
      }
    }
  }
  assign(job, fmt::format("cameras=[{{sphere: {}}}]", count), "--views");
}

/// Drops what only the replaced model took. A mistyped name stays, and is reported.
void drop_foreign_parameters(Node& node, const ModelEntry& model) {
  if (node.key != "material") {
    for (Node& child : node.children) drop_foreign_parameters(child, model);
    return;
  }
  for (Node* material : alternatives_of(node)) {
    std::erase_if(material->children, [&](const Node& parameter) {
      const auto takes_it = [&](const ModelEntry& other) {
        return std::ranges::count(other.parameter_names(), parameter.key) > 0;
      };
      return !takes_it(model) && std::ranges::any_of(all_models(), takes_it);
    });
  }
}

void set_model(Node& job, const std::string& name) {
  const auto objects = std::ranges::find(job.children, "objects", &Node::key);
  if (objects == job.children.end()) return;
  if (name != "all") drop_foreign_parameters(*objects, find_model(name));
  for (Node* list : alternatives_of(*objects)) {
    for (Node& object : list->children) {
      assign(object, "material.model=" + (name == "all" ? "{each: all, axis: model}" : name),
             "--model");
    }
  }
}

void apply(const JobOverrides& overrides, Node& job) {
  if (job.kind != Node::Kind::kMap)
    throw job.error("a job must be a map with keys such as objects, lights and cameras");
  // First, so that an assignment can change one part of a default.
  add_defaults(job);
  if (overrides.views) set_view_count(job, *overrides.views);
  if (overrides.size) {
    assign(job, "image.width=" + *overrides.size, "--size");
    assign(job, "image.height=" + *overrides.size, "--size");
  }
  if (overrides.model) set_model(job, *overrides.model);
  for (const std::string& assignment : overrides.assignments) assign(job, assignment);
}

}  // namespace

Job load_job(const fs::path& input, const JobOverrides& overrides, JobContext context) {
  std::error_code status;
  const fs::file_status kind = fs::status(input, status);
  if (status) throw InputError("cannot read {}: {}", input.string(), status.message());
  const bool folder = fs::is_directory(kind);
  if (!folder && is_unsupported_asset(input)) throw InputError("{}", why_not_a_mesh(input));
  if (!folder && !is_mesh_file(input) && !is_job_file(input)) {
    throw InputError("{} is not a job file (.yaml, .json), a mesh ({}) or a folder", input.string(),
                     fmt::join(kMeshExtensions, ", "));
  }
  Node job = folder                ? job_for_assets({{"each", "**/*"}}, input)
             : is_mesh_file(input) ? job_for_assets(input.filename().string(), input)
                                   : read_document(input);
  apply(overrides, job);
  return {std::move(job), folder ? input : input.parent_path(),
          folder ? fs::canonical(input).filename().string() : "", std::move(context)};
}

Job job_from_json(const Json& keys, const fs::path& base, const JobOverrides& overrides,
                  JobContext context) {
  Node job = document_from_json(keys, "the job");
  apply(overrides, job);
  return {std::move(job), base, "", std::move(context)};
}

}  // namespace shadekiln
