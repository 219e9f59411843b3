#pragma once

#include <filesystem>
#include <string>

namespace shadekiln {

/// Finds a file that an asset names, as exporters write such names: with backslashes, in the wrong
/// letter case, or with a folder from the artist's machine. Returns the plain reading of the name
/// if nothing matches.
std::filesystem::path find_companion(const std::filesystem::path& asset, std::string name);

}  // namespace shadekiln
