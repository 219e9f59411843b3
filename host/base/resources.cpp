#include "host/base/resources.h"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <unistd.h>

#include <fstream>

namespace shadekiln {
namespace {

/// The first two numbers in a file. Each is 0 if it is absent, or is "max".
std::pair<int64_t, int64_t> read_limits(const std::filesystem::path& file) {
  std::pair<int64_t, int64_t> numbers{0, 0};
  std::ifstream(file) >> numbers.first >> numbers.second;
  return numbers;
}

/// The files are those of Linux's Documentation/admin-guide/cgroup-v2.rst and cgroup-v1.
void heed_group(const std::filesystem::path& group, Resources& resources) {
  const auto heed_quota = [&](int64_t quota, int64_t period) {
    if (quota > 0 && period > 0)
      resources.cores = std::min<size_t>(resources.cores, (quota + period - 1) / period);
  };
  std::apply(heed_quota, read_limits(group / "cpu.max"));
  heed_quota(read_limits(group / "cpu.cfs_quota_us").first,
             read_limits(group / "cpu.cfs_period_us").first);
  for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
    if (const int64_t bytes = read_limits(group / name).first; bytes > 0)
      resources.memory_bytes = std::min<size_t>(resources.memory_bytes, bytes);
  }
}

}  // namespace

Resources Resources::of_control_groups(const std::filesystem::path& root) {
  Resources resources;
  std::ifstream groups(root / "proc/self/cgroup");
  // Each line is NUMBER:CONTROLLERS:PATH, with no controllers in version 2.
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    // A container sees its own group at the top, and a limit may be on any group above ours.
    std::filesystem::path group = root / "sys/fs/cgroup" / controllers;
    heed_group(group, resources);
    for (const auto& part : std::filesystem::path(path).relative_path())
      heed_group(group /= part, resources);
  }
  return resources;
}

const Resources& usable_resources() {
  static const Resources resources = [] {
    const Resources limits = Resources::of_control_groups();
    const size_t cores = tbb::info::default_concurrency();
    // TBB heeds the CPU affinity, but not a quota.
    if (limits.cores < cores) {
      static const tbb::global_control threads(tbb::global_control::max_allowed_parallelism,
                                               limits.cores);
    }
    const size_t memory = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    return Resources{std::min(limits.cores, cores), std::min(limits.memory_bytes, memory)};
  }();
  return resources;
}

}  // namespace shadekiln
