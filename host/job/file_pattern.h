// File patterns such as assets/**/*.obj.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace shadekiln {

struct FileMatches {
  std::vector<std::string> files;  ///< As the pattern spells them, sorted
  /// Folders that may hold more, each with the reason why it was not searched.
  std::map<std::filesystem::path, std::string> unsearched;
};

/// A relative pattern starts at `base`. `**` stands for any number of folders; it follows links,
/// and enters no folder twice. Wildcards skip hidden files, and what a dataset in the folder
/// `output` holds.
FileMatches match_files(const std::filesystem::path& base, const std::string& pattern,
                        const std::filesystem::path& output = {});

/// Whether the pattern would match a file of this name, if there were one.
bool could_match(const std::string& pattern, const std::string& name);

/// The folder in which a pattern's wildcards begin, as the pattern spells it.
std::filesystem::path root_of_pattern(const std::string& pattern);

}  // namespace shadekiln
