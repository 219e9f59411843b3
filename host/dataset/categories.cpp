#include "host/dataset/categories.h"

#include <fmt/ranges.h>

#include <span>

namespace shadekiln {
namespace {

/// As it reads after it has been in a JSON file.
std::string as_stored(const std::string& name) {
  return escape_file_name(name) == name ? name : parse_json(to_text(name)).get<std::string>();
}

}  // namespace

Categories Categories::of(const Json& description) {
  Categories categories;
  if (!description.contains("categories")) return categories;
  description["categories"].get_to(categories.names);
  for (const auto& file : description.at("category_of").items())
    categories.of_file[unescape_file_name(file.key())] = file.value();
  return categories;
}

void Categories::store_in(Json& description) const {
  description["categories"] = names;
  Json& files = description["category_of"] = Json::object();
  for (const auto& [file, name] : of_file) append_member(files, escape_file_name(file), name);
}

void Categories::extend(const AssetCatalog& catalog, const Warn& warn) {
  if (names.empty()) names = catalog.listed();
  // A file that is gone keeps its class from any that arrives later.
  std::set<std::string> taken;
  for (const auto& [file, name] : of_file) taken.insert(name);
  std::set<std::string> wanted = catalog.given();
  for (const auto& [file, asset] : catalog.assets()) {
    if (asset.names.empty()) continue;
    const auto [found, added] = of_file.try_emplace(file);
    for (size_t i = asset.first_unique;
         added && (i == asset.first_unique || taken.contains(found->second)); ++i)
      found->second =
          as_stored(i < asset.names.size() ? asset.names[i] : fmt::format("{} {}", file, i));
    wanted.insert(found->second);
  }
  for (const std::string& name : names) wanted.erase(name);
  const size_t first = names.size();
  names.insert(names.end(), wanted.begin(), wanted.end());
  if (wanted.empty() || catalog.listed().empty()) return;
  constexpr size_t kMostShown = 10;
  warn(fmt::format("`categories` does not list {}{}; ids from {} on are not fixed by the job",
                   fmt::join(std::span(names).subspan(first, min(wanted.size(), kMostShown)), ", "),
                   wanted.size() > kMostShown ? ", and more" : "", first + 1));
}

}  // namespace shadekiln
