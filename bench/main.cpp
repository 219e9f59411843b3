#include <chrono>

#include "bench/suite.h"
#include "host/render/renderer.h"

namespace shadekiln {
namespace {

OpenedDevice& bench_device(std::string_view name) {
  static OpenedDevice gpu = open_device("auto");
  static OpenedDevice cpu = open_device("cpu");
  return name == "cuda" ? gpu : cpu;
}

benchmark::internal::Benchmark* register_row(const std::string& name, const HostBenchmark& run) {
  const auto row = [run](benchmark::State& state) {
    try {
      run(state);
    } catch (const Skipped& reason) {
      state.SkipWithError(fmt::format("skipped: {}", reason.what()).c_str());
    }
  };
  return benchmark::RegisterBenchmark(name.c_str(), row)->Unit(benchmark::kMillisecond);
}

}  // namespace

void register_on_host(const std::string& name, const HostBenchmark& run) {
  register_row(name, run)->UseRealTime();
}

void register_on_devices(const std::string& name, const DeviceBenchmark& run) {
  for (const std::string_view device : kBenchDevices) {
    register_row(fmt::format("{}/{}", name, device), [device, run](benchmark::State& state) {
      const OpenedDevice& opened = bench_device(device);
      if (!opened.why_not_gpu.empty()) throw Skipped(opened.why_not_gpu);
      run(state, *opened.device);
    })->UseManualTime();
  }
}

std::byte* bench_memory(Device& device, size_t bytes) {
  static std::map<Device*, Buffer<std::byte>> buffers;
  return buffers[&device].reserve(device, bytes);
}

AssetCache& bench_assets(Device& device) {
  static std::map<Device*, AssetCache> caches;
  return caches.try_emplace(&device, device, Warn()).first->second;
}

std::filesystem::path bench_asset(const std::string& name) {
  const char* folder = std::getenv("SHADEKILN_TEST_ASSETS");
  if (folder == nullptr) throw Skipped("SHADEKILN_TEST_ASSETS is not set");
  std::filesystem::path file = std::filesystem::absolute(folder) / name;
  if (!exists(file)) throw Skipped(file.string() + " is missing");
  return file;
}

const std::filesystem::path& scratch_folder() {
  static const struct Scratch {
    std::filesystem::path path;
    Scratch() {
      std::string name =
          (std::filesystem::temp_directory_path() / "shadekiln-bench-XXXXXX").string();
      if (mkdtemp(name.data()) == nullptr) throw Skipped("cannot make " + name);
      path = name;
    }
    ~Scratch() {
      std::error_code ignored;
      remove_all(path, ignored);
    }
  } scratch;
  return scratch.path;
}

Job job_from(const char* yaml, const std::vector<std::string>& assignments) {
  Node document = parse_document(yaml, "a benchmark's job");
  for (const std::string& assignment : assignments) assign(document, assignment);
  return {std::move(document), ""};
}

void time_job(benchmark::State& state, Device& device, const Job& job) {
  Renderer renderer(device, job);
  NullSink sink;
  renderer.run(sink);
  uint64_t frames = 0;
  for ([[maybe_unused]] const auto iteration : state) {
    const auto start = std::chrono::steady_clock::now();
    frames += renderer.run(sink).rendered;
    state.SetIterationTime(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  state.counters["frames_per_second"] = {static_cast<double>(frames), benchmark::Counter::kIsRate};
}

}  // namespace shadekiln

int main(int argc, char** argv) {
  using shadekiln::bench_device;

  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  try {
    const shadekiln::OpenedDevice& gpu = bench_device("cuda");
    benchmark::AddCustomContext(
        "gpu", gpu.why_not_gpu.empty() ? gpu.device->name() : "none; " + gpu.why_not_gpu);
    shadekiln::register_models();
    shadekiln::register_subsurface();
    shadekiln::register_tracing();
    shadekiln::register_views();
    shadekiln::register_load_baseline();
    shadekiln::register_light_sweep();
    shadekiln::register_png_baseline();
    benchmark::RunSpecifiedBenchmarks();
  } catch (const std::exception& error) {
    (void)std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
  benchmark::Shutdown();
  return 0;
}
