// File patterns such as assets/**/*.obj.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace shadekiln {

/// The files that match, as the pattern spells them, sorted. A relative pattern starts at `base`.
/// `**` stands for any number of folders, and does not follow links to folders. Wildcards skip
/// hidden files.
std::vector<std::string> match_files(const std::filesystem::path& base, const std::string& pattern);

}  // namespace shadekiln
