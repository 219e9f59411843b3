#include "host/job/file_pattern.h"

#include <fmt/ranges.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include <algorithm>
#include <deque>
#include <set>
#include <span>

#include "host/base/files.h"
#include "host/job/output_spec.h"

namespace shadekiln {
namespace {

namespace fs = std::filesystem;

using FolderId = std::pair<dev_t, ino_t>;

std::optional<FolderId> folder_id(const fs::path& folder) {
  struct stat status{};
  if (stat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode)) return std::nullopt;
  return FolderId(status.st_dev, status.st_ino);
}

/// Whether a dataset could have made this entry of its folder, which it may share with its inputs.
bool is_output_name(const std::string& name, bool is_folder) {
  // The folder of a variant has its hash of 16 digits in its name.
  static const std::string of_variant = fmt::format("*-{}*", fmt::join(Names(16, "[0-9a-f]"), ""));
  if (!is_folder) return name == "points.ply" || name == "sheet.png";
  return std::ranges::count(kOutputs, name, &OutputInfo::name) > 0 || name == "images" ||
         fnmatch(of_variant.c_str(), name.c_str(), 0) == 0;
}

class PatternSearch {
 public:
  PatternSearch(fs::path base, const std::string& pattern, const fs::path& output)
      : base_(std::move(base)),
        root_(base_ / root_of_pattern(pattern)),
        output_(folder_id(output)) {
    const fs::path whole(pattern);
    parts_.assign(whole.begin(), whole.end());
    if (!parts_.empty() && parts_.back() == "**") parts_.emplace_back("*");
    std::error_code outside;
    starts_in_output_ =
        output_ && is_within(fs::canonical(root_, outside), fs::canonical(output, outside));
  }

  FileMatches run() && {
    match("", 0);
    // Links come last, so that a folder that is there in its own right keeps its own name.
    for (; !links_.empty(); links_.pop_front()) follow(links_.front().first, links_.front().second);
    std::ranges::sort(result_.files);
    result_.files.erase(std::ranges::unique(result_.files).begin(), result_.files.end());
    return std::move(result_);
  }

 private:
  /// `part` is the first of the pattern's parts that `matched` has not used up.
  void match(const fs::path& matched, size_t part) {
    std::error_code failure;
    if (part == parts_.size()) {
      const fs::path here = base_ / matched;
      if (!fs::is_directory(here, failure) && fs::exists(fs::symlink_status(here, failure)))
        result_.files.push_back(matched);
    } else if (parts_[part].find_first_of("*?[") == std::string::npos) {
      match(matched / parts_[part], part + 1);
    } else {
      match_wildcard(matched, part);
    }
  }

  void match_wildcard(const fs::path& matched, size_t part) {
    const bool is_any_depth = parts_[part] == "**";
    const std::optional<FolderId> id = folder_id(base_ / matched);
    if (!id || (id == output_ && !starts_in_output_)) return;
    if (is_any_depth && !entered_.emplace(*id, part).second) return;
    if (is_any_depth) match(matched, part + 1);

    for (const fs::directory_entry& entry : list(matched, parts_[part])) {
      const std::string name = entry.path().filename();
      std::error_code failure;
      if (id == output_ && is_output_name(name, entry.is_directory(failure))) continue;
      if (entry.is_symlink(failure)) {
        if (is_any_depth) links_.emplace_back(matched / name, part);
        else match(matched / name, part + 1);
      } else if (entry.is_directory(failure)) {
        match(matched / name, is_any_depth ? part : part + 1);
      } else if (part + 1 == parts_.size()) {
        result_.files.push_back(matched / name);
      }
    }
  }

  /// Sorted, so that the same link to a folder is the first on every machine.
  std::vector<fs::directory_entry> list(const fs::path& folder, const std::string& wildcard) {
    std::vector<fs::directory_entry> entries;
    std::error_code failure;
    for (fs::directory_iterator entry(base_ / folder, failure), end; !failure && entry != end;
         entry.increment(failure)) {
      if (fnmatch(wildcard.c_str(), entry->path().filename().c_str(), FNM_PERIOD) == 0)
        entries.push_back(*entry);
    }
    if (failure) leave_out(folder, failure.message());
    std::ranges::sort(entries, {}, [](const fs::directory_entry& entry) -> const std::string& {
      return entry.path().native();
    });
    return entries;
  }

  void follow(const fs::path& link, size_t part) {
    std::error_code failure;
    if (!fs::is_directory(base_ / link, failure)) {
      // A broken link with an extension stood for a file, which is reported if it is wanted.
      if (failure == std::errc::too_many_symbolic_link_levels || (failure && !link.has_extension()))
        leave_out(link, failure.message());
      return;
    }
    const fs::path target = fs::canonical(base_ / link, failure);
    if (is_within(fs::canonical(root_, failure), target) ||
        is_within(fs::canonical(base_ / link.parent_path(), failure), target))
      leave_out(link, "it is a link to a folder that holds it");
    else match(link, part);
  }

  void leave_out(const fs::path& folder, const std::string& reason) {
    const fs::path path = (base_ / folder).lexically_normal();
    result_.unsearched[path] = fmt::format("cannot search {}: {}", path.string(), reason);
  }

  fs::path base_;
  fs::path root_;
  std::vector<std::string> parts_;
  std::optional<FolderId> output_;
  bool starts_in_output_ = false;
  std::set<std::pair<FolderId, size_t>> entered_;  ///< With the part that entered it
  std::deque<std::pair<fs::path, size_t>> links_;
  FileMatches result_;
};

bool parts_match(std::span<const std::string> pattern, std::span<const std::string> name) {
  if (pattern.empty() || name.empty()) return pattern.empty() && name.empty();
  if (pattern.front() == "**")
    return pattern.size() == 1 || parts_match(pattern.subspan(1), name) ||
           parts_match(pattern, name.subspan(1));
  return fnmatch(pattern.front().c_str(), name.front().c_str(), 0) == 0 &&
         parts_match(pattern.subspan(1), name.subspan(1));
}

}  // namespace

bool could_match(const std::string& pattern, const std::string& name) {
  const auto parts_of = [](const fs::path& path) {
    return std::vector<std::string>(path.begin(), path.end());
  };
  return parts_match(parts_of(pattern), parts_of(name));
}

FileMatches match_files(const fs::path& base, const std::string& pattern, const fs::path& output) {
  return PatternSearch(base.empty() ? "." : base, pattern, output).run();
}

fs::path root_of_pattern(const std::string& pattern) {
  return fs::path(pattern.substr(0, pattern.find_first_of("*?["))).parent_path();
}

}  // namespace shadekiln
