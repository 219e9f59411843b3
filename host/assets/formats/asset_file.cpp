#include "host/assets/formats/asset_file.h"

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "host/base/error.h"
#include "host/base/files.h"
#include "host/base/text.h"

namespace shadekiln {
namespace {

namespace fs = std::filesystem;

/// The first name in the folder that differs from this one only in case. A flat folder of assets
/// is listed once, and not for each of them.
fs::path name_in_any_case(const fs::path& folder, const fs::path& name) {
  struct Listing {
    fs::file_time_type modified;
    std::unordered_map<std::string, std::string> by_lowercase;
  };
  constexpr size_t kMostFolders = 64;
  thread_local std::map<fs::path, Listing> listings;
  std::error_code failed;
  const fs::file_time_type modified = fs::last_write_time(folder / ".", failed);
  if (failed) return {};
  if (listings.size() == kMostFolders) listings.clear();
  const auto [known, added] = listings.try_emplace(folder);
  Listing& listing = known->second;
  if (added || listing.modified != modified) {
    listing = {modified, {}};
    for (const fs::directory_entry& entry : fs::directory_iterator(folder / ".", failed)) {
      const std::string found = entry.path().filename();
      std::string& first = listing.by_lowercase[lowercase(found)];
      if (first.empty() || found < first) first = found;
    }
  }
  const auto match = listing.by_lowercase.find(lowercase(name.native()));
  return match == listing.by_lowercase.end() ? "" : match->second;
}

std::optional<fs::path> find_in_any_case(fs::path folder, const fs::path& relative) {
  std::error_code ignored;
  for (const fs::path& part : relative) {
    const fs::path match =
        fs::exists(folder / part, ignored) ? part : name_in_any_case(folder, part);
    if (match.empty()) return std::nullopt;
    folder /= match;
  }
  return folder;
}

fs::path as_path(std::string name) {
  if (name.size() > 1 && name.starts_with('"') && name.ends_with('"'))
    name = name.substr(1, name.size() - 2);
  std::ranges::replace(name, '\\', '/');
  return fs::path(name).lexically_normal();
}

fs::path search_for(const AssetFile& asset, const fs::path& folder, const std::string& name) {
  const fs::path written = as_path(name);
  const auto found = find_in_any_case(folder, written);
  if (found && asset.allows(*found)) return *found;
  return find_in_any_case(folder, written.filename()).value_or(found.value_or(folder / written));
}

}  // namespace

bool AssetFile::allows(const fs::path& file) const {
  if (root.empty()) return true;
  std::error_code failed;
  const fs::path real = fs::weakly_canonical(fs::absolute(file), failed);
  if (failed) return false;
  const fs::path real_root = fs::canonical(root, failed);
  if (failed) return false;
  if (is_within(real, real_root)) return true;

  // A linked subfolder on the way to the file, or to the asset, counts as part of the root.
  for (const fs::path* reached : {&file, &path}) {
    fs::path folder = fs::absolute(root).lexically_normal();
    for (const fs::path& part :
         fs::absolute(*reached).lexically_normal().parent_path().lexically_relative(folder)) {
      if (part == "..") break;
      if (part == ".") continue;
      const fs::path target = fs::canonical(folder /= part, failed);
      if (failed || is_within(real_root, target)) break;
      if (is_within(real, target)) return true;
    }
  }
  return false;
}

void AssetFile::check(const fs::path& file) const {
  if (allows(file)) return;
  throw InputError("{} {} outside {}; --allow-outside-files permits that", path.string(),
                   file == path ? "is a link to a file" : "names " + file.string() + ", which is",
                   root.string());
}

fs::path AssetFile::find(const fs::path& named_in, const std::string& name) const {
  fs::path found = search_for(*this, named_in.parent_path(), name);
  if (lookups != nullptr) {
    const fs::path folder =
        (named_in.parent_path() / ".").lexically_relative(path.parent_path() / ".");
    lookups->try_emplace({folder.empty() ? named_in.parent_path() : folder, name},
                         FileState::stamp(found));
  }
  return found;
}

fs::path AssetFile::locate(const NamedFile& named, bool search) const {
  const fs::path folder =
      named.folder == "." ? path.parent_path() : path.parent_path() / named.folder;
  return search ? search_for(*this, folder, named.name) : folder / as_path(named.name);
}

FileState AssetFile::current_state(const NamedFile& named) const {
  if (named.state.exists() && FileState::stamp(locate(named, false)).same_stamp(named.state))
    return named.state;
  const fs::path file = locate(named);
  if (FileState::stamp(file).same_stamp(named.state)) return named.state;
  return allows(file) ? FileState::read(file) : FileState{};
}

std::vector<NamedFile> AssetFile::named_files() const {
  std::vector<NamedFile> files;
  for (const auto& [lookup, stamp] : *lookups) {
    NamedFile& named = files.emplace_back(NamedFile{lookup.first, lookup.second, {}});
    named.state = current_state(named);
    // It was written to meanwhile, so what the asset read is not known, and must never match.
    if (!named.state.same_stamp(stamp) && allows(locate(named)) && named.state.exists())
      named.state = {0, 0, 1};
  }
  return files;
}

}  // namespace shadekiln
