// The meshes of the workloads in docs/speed.md.
#pragma once

#include <filesystem>
#include <string_view>

namespace shadekiln {

/// "spot", "bunny", or "bunny16": the bunny with each triangle split into four, twice. Throws
/// Skipped.
std::filesystem::path workload_mesh(std::string_view name);

}  // namespace shadekiln
