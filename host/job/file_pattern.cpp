#include "host/job/file_pattern.h"

#include <fnmatch.h>

#include <algorithm>
#include <span>

#include "host/base/error.h"

namespace shadekiln {
namespace {

namespace fs = std::filesystem;

void match_parts(const fs::path& base, const fs::path& matched, std::span<const fs::path> parts,
                 std::vector<std::string>& files) {
  const fs::path here = base / matched;
  if (parts.empty()) {
    if (!fs::is_directory(here) && fs::exists(fs::symlink_status(here)))
      files.push_back(matched.string());
    return;
  }
  const std::string part = parts.front().string();
  if (part.find_first_of("*?[") == std::string::npos) {
    match_parts(base, matched / part, parts.subspan(1), files);
    return;
  }
  if (!fs::is_directory(here)) return;
  if (part == "**") match_parts(base, matched, parts.subspan(1), files);
  for (const fs::directory_entry& entry : fs::directory_iterator(here)) {
    const fs::path name = entry.path().filename();
    if (fnmatch(part.c_str(), name.c_str(), FNM_PERIOD) != 0) continue;
    if (part != "**") match_parts(base, matched / name, parts.subspan(1), files);
    else if (!entry.is_symlink()) match_parts(base, matched / name, parts, files);
  }
}

}  // namespace

std::vector<std::string> match_files(const fs::path& base, const std::string& pattern) {
  const fs::path whole(pattern);
  std::vector<fs::path> parts(whole.begin(), whole.end());
  if (!parts.empty() && parts.back() == "**") parts.emplace_back("*");
  std::vector<std::string> files;
  try {
    match_parts(base.empty() ? "." : base, "", parts, files);
  } catch (const fs::filesystem_error& error) {
    throw InputError("cannot read {}: {}", error.path1().string(), error.code().message());
  }
  std::ranges::sort(files);
  files.erase(std::ranges::unique(files).begin(), files.end());
  return files;
}

}  // namespace shadekiln
