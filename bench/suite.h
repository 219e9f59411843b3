// What the benchmarks share.
#pragma once

#include <benchmark/benchmark.h>

#include <filesystem>
#include <functional>

#include "host/device/device.h"
#include "host/job/job.h"
#include "host/scene/asset_cache.h"

namespace shadekiln {

inline constexpr std::array<std::string_view, 2> kBenchDevices{"cuda", "cpu"};

/// A row that cannot run here, and why.
class Skipped : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

using DeviceBenchmark = std::function<void(benchmark::State&, Device&)>;
using HostBenchmark = std::function<void(benchmark::State&)>;

/// A row that is timed by the wall clock.
void register_on_host(const std::string& name, const HostBenchmark& run);

/// Registers "NAME/DEVICE" for both devices. Rows report the time that they set themselves. Without
/// a GPU its rows are listed as skipped.
void register_on_devices(const std::string& name, const DeviceBenchmark& run);

/// Device memory that all rows share, since allocating gigabytes takes longer than most of them
/// run.
std::byte* bench_memory(Device& device, size_t bytes);
AssetCache& bench_assets(Device& device);

/// A third-party mesh under SHADEKILN_TEST_ASSETS. Throws Skipped.
std::filesystem::path bench_asset(const std::string& name);
/// A folder that is removed when the program ends.
const std::filesystem::path& scratch_folder();

/// `assignments` are as for --set.
Job job_from(const char* yaml, const std::vector<std::string>& assignments);

/// Times whole runs of a job through the renderer, by the wall clock, after one run that loads its
/// assets. The images stay on the device.
void time_job(benchmark::State& state, Device& device, const Job& job);

void register_models();
void register_subsurface();
void register_tracing();
void register_views();
void register_load_baseline();
void register_light_sweep();
void register_png_baseline();

}  // namespace shadekiln
