#include "host/assets/companion_file.h"

#include <algorithm>
#include <optional>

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

fs::path find_companion(const fs::path& asset, std::string name) {
  if (name.size() > 1 && name.starts_with('"') && name.ends_with('"'))
    name = name.substr(1, name.size() - 2);
  std::ranges::replace(name, '\\', '/');
  const fs::path written = fs::path(name).lexically_normal();
  const fs::path folder = asset.parent_path();
  if (const auto found = find_in_any_case(folder, written)) return *found;
  return find_in_any_case(folder, written.filename()).value_or(folder / written);
}

}  // namespace shadekiln
