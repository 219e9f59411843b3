#include "host/job/asset_catalog.h"

#include "host/job/draws.h"
#include "host/job/file_pattern.h"

namespace shadekiln {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> class_names(const Node& mesh, const fs::path& base) {
  const bool is_alone = mesh.pattern.empty();
  const fs::path file = (is_alone ? fs::absolute(base / mesh.text) : fs::path(mesh.text));
  const fs::path folder = is_alone ? fs::absolute(base / ".") : root_of_pattern(mesh.pattern);
  fs::path path = file.lexically_normal().lexically_relative((folder / ".").lexically_normal());
  if (path.empty() || *path.begin() == "..") path = file.filename();
  const std::string whole = path;
  return {path.replace_extension(), whole, mesh.text};
}

}  // namespace

AssetCatalog::AssetCatalog(const Node& job, const fs::path& base) {
  if (const std::optional<Value> categories = Value(job).find("categories")) {
    std::set<std::string> seen;
    for (const Value& name : categories->list()) {
      if (!seen.insert(listed_.emplace_back(name.text())).second)
        throw name.error("this category is listed twice");
    }
  }
  if (const Node* objects = job.find("objects")) {
    for_each_alternative(*objects, [&](const Node& list) {
      for (const Node& item : list.children)
        for_each_alternative(item, [&](const Node& object) { add_object(object, base); });
    });
  }
  choose_categories();
}

void AssetCatalog::add_object(const Node& object, const fs::path& base) {
  const Node* category = object.find("category");
  const Node* shape = object.find("shape");
  const Node* mesh = object.find("mesh");
  if (category != nullptr) {
    for_each_alternative(*category, [&](const Node& name) { given_.insert(name.text); });
  } else if (shape != nullptr) {
    for_each_alternative(*shape, [&](const Node& name) {
      given_.insert(name.text);
      shapes_.insert(name.text);
    });
  }
  // Many objects can choose from one long list.
  if (mesh == nullptr ||
      (mesh->distribution &&
       !choices_seen_.emplace(mesh->distribution->choices.get(), category == nullptr).second))
    return;
  for_each_alternative(*mesh, [&](const Node& name) {
    Asset& asset = assets_.try_emplace(name.text, Asset{name.pattern}).first->second;
    if (category == nullptr && asset.names.empty()) asset.names = class_names(name, base);
  });
}

void AssetCatalog::choose_categories() {
  constexpr size_t kLongest = 2;
  for (size_t round = 0; round < kLongest; ++round) {
    // Two spellings of one file are one class.
    std::unordered_map<std::string_view, std::set<fs::path>> files;
    for (const auto& [name, asset] : assets_) {
      if (!asset.names.empty()) files[asset.category()].insert(fs::path(name).lexically_normal());
    }
    for (auto& [name, asset] : assets_) {
      if (asset.names.empty()) continue;
      if (files[asset.category()].size() > 1 || shapes_.contains(asset.category()))
        ++asset.first_unique;
    }
  }
}

}  // namespace shadekiln
