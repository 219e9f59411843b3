// The cores and the memory that this process may use, which a container or a scheduler can limit.
#pragma once

#include <cstdint>
#include <filesystem>

namespace shadekiln {

struct Resources {
  size_t cores = SIZE_MAX;
  size_t memory_bytes = SIZE_MAX;

  /// The tightest limits of the process's control groups, of version 1 or 2. `root` stands for "/".
  static Resources of_control_groups(const std::filesystem::path& root = "/");
};

/// The machine's, within those limits. The library's threads keep to this many cores.
const Resources& usable_resources();

/// `wanted`, or less where that is more than 1 / `parts` of the usable memory.
inline size_t memory_budget(size_t wanted, size_t parts) {
  return std::min(wanted, usable_resources().memory_bytes / parts);
}

}  // namespace shadekiln
