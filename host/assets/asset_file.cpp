#include "host/assets/asset_file.h"

#include <algorithm>
#include <optional>

#include "host/base/error.h"
#include "host/base/text.h"

namespace shadekiln {
namespace {

namespace fs = std::filesystem;

std::optional<fs::path> find_in_any_case(fs::path folder, const fs::path& relative) {
  std::error_code ignored;
  for (const fs::path& part : relative) {
    fs::path match = fs::exists(folder / part, ignored) ? part : fs::path();
    if (match.empty()) {
      for (const fs::directory_entry& entry : fs::directory_iterator(folder / ".", ignored)) {
        const fs::path name = entry.path().filename();
        if (lowercase(name.string()) == lowercase(part.string()) && (match.empty() || name < match))
          match = name;
      }
    }
    if (match.empty()) return std::nullopt;
    folder /= match;
  }
  return folder;
}

}  // namespace

bool AssetFile::allows(const fs::path& file) const {
  if (root.empty()) return true;
  std::error_code failed;
  const fs::path real = fs::weakly_canonical(fs::absolute(file), failed);
  const fs::path inside = failed ? "" : real.lexically_relative(fs::canonical(root, failed));
  return !failed && !inside.empty() && *inside.begin() != "..";
}

void AssetFile::check(const fs::path& file) const {
  if (!allows(file)) {
    throw InputError("{} names {}, which is outside {}; --allow-outside-files permits that",
                     path.string(), file.string(), root.string());
  }
}

fs::path AssetFile::find(const fs::path& named_in, std::string name) const {
  if (name.size() > 1 && name.starts_with('"') && name.ends_with('"'))
    name = name.substr(1, name.size() - 2);
  std::ranges::replace(name, '\\', '/');
  const fs::path written = fs::path(name).lexically_normal();
  const fs::path folder = named_in.parent_path();
  const auto found = find_in_any_case(folder, written);
  if (found && allows(*found)) return *found;
  return find_in_any_case(folder, written.filename()).value_or(found.value_or(folder / written));
}

}  // namespace shadekiln
