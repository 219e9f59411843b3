// The workload "eval": every model at every precision, timed in four ways.
#include "bench/model_loops.h"
#include "bench/suite.h"
#include "host/render/hit_storage.h"
#include "host/render/pack_batch.h"
#include "kernels/integrator/fast/shade.h"
#include "kernels/raster/hit_tiles.h"

namespace shadekiln {
namespace {

size_t pair_count(const Device& device) { return size_t{1} << (device.is_gpu() ? 26U : 16U); }

/// Times `enqueue` after a warm-up, and reports its rate and its kernel's use of the GPU.
void time_kernel(benchmark::State& state, Queue& queue, double evaluations,
                 const std::function<void(const Executor&)>& enqueue) {
  KernelReport report;
  Executor reporting = queue.executor();
  reporting.report = &report;
  enqueue(reporting);
  queue.wait();
  for ([[maybe_unused]] const auto iteration : state)
    state.SetIterationTime(queue.time([&] { enqueue(queue.executor()); }));
  state.counters["evals_per_second"] = {evaluations, benchmark::Counter::kIsIterationInvariantRate};
  if (!reporting.on_gpu) return;
  state.counters["registers"] = report.registers;
  state.counters["occupancy"] = report.occupancy;
}

/// Bytes read plus bytes written, per second, in the fastest of several large copies.
double measured_bandwidth(Device& device) {
  static std::map<Device*, double> known;
  if (!known.contains(&device)) {
    const size_t bytes = size_t{1} << (device.is_gpu() ? 30U : 27U);
    const Buffer<std::byte> memory(device, 2 * bytes);
    const std::unique_ptr<Queue> queue = device.make_queue();
    fill_with_directions(queue->executor(), Precision::kF32,
                         {memory.data(), 2 * bytes / sizeof(Vec3f)}, 0);
    for (int attempt = 0; attempt < 10; ++attempt) {
      const double seconds =
          queue->time([&] { queue->copy(memory.data() + bytes, memory.data(), bytes); });
      known[&device] = max(known[&device], 2 * static_cast<double>(bytes) / seconds);
    }
  }
  return known[&device];
}

struct ModelRow {
  const ModelEntry& model;
  Precision precision;

  void stream(benchmark::State& state, Device& device) const {
    const double bandwidth = measured_bandwidth(device);
    const size_t pairs = pair_count(device);
    const size_t bytes =
        3 * pairs * with_scalar(precision, [](auto scalar) { return sizeof(scalar); });
    std::byte* memory = bench_memory(device, 3 * bytes);
    const std::unique_ptr<Queue> queue = device.make_queue();
    const ModelCall call{ModelFunction::kEval,      precision,
                         model.typical_arguments(), {memory, pairs},
                         {memory + bytes, pairs},   {memory + 2 * bytes, pairs}};
    fill_with_directions(queue->executor(), precision, call.first, 0);
    fill_with_directions(queue->executor(), precision, call.second, 1);
    time_kernel(state, *queue, static_cast<double>(pairs),
                [&](const Executor& executor) { model.kernel(executor, call); });
    // A model that ignores a component does not read it, so this can pass 1.
    state.counters["bandwidth_share"] = {3 * static_cast<double>(bytes) / bandwidth,
                                         benchmark::Counter::kIsIterationInvariantRate};
    state.counters["measured_bandwidth"] = bandwidth;
  }

  void in_registers(benchmark::State& state, Device& device, ModelFunction function) const {
    // Four times as many as are streamed on a GPU, so that even the cheapest takes far longer than
    // a launch.
    const size_t calls = pair_count(device) * (device.is_gpu() ? 4 : 1);
    auto* results = reinterpret_cast<float*>(
        bench_memory(device, calls / ModelLoop::kLoopCalls * sizeof(float)));
    const ModelLoop loop{function, precision, model.typical_arguments(), results, calls};
    time_kernel(state, *device.make_queue(), static_cast<double>(calls),
                [&](const Executor& executor) { run_model_loop(executor, model.index, loop); });
  }

  /// The shading pass alone, over the hits of frames that were rasterised beforehand. A subsurface
  /// model has passes of its own, so for it the whole frame is timed.
  void frame(benchmark::State& state, Device& device) const {
    constexpr const char* kScene = R"(
render: {samples: 1, shadows: false}
objects: [{shape: knot}]
lights:
  - {type: directional, space: camera, from: [-1, 1, 1]}
  - {type: directional, space: camera, from: [1, 0, 1]}
  - {type: point, space: camera, position: [1, 2, 0], intensity: 9}
)";
    Node document = parse_document(kScene, "the frame benchmark");
    assign(document, fmt::format("objects.0.material.model={}", model.info.name));
    if (model.is_delta(model.default_arguments()))
      assign(document, "objects.0.material.roughness=0.5");
    const bool whole_job = model.info.subsurface != Subsurface::kNone;
    assign(document, fmt::format("cameras=[{{sphere: {}}}]", !device.is_gpu() ? 1
                                                             : whole_job      ? 4
                                                                              : 64));
    if (whole_job && !device.is_gpu()) assign(document, "image={width: 64, height: 64}");
    assign(document, fmt::format("render.precision={}", name_of(precision)));
    const Job job(std::move(document), "");
    Batch batch{{std::make_shared<const Scene>(load_scene(job.variant(0), bench_assets(device)))},
                {}};
    for (uint64_t view = 0; view < job.view_count(); ++view)
      batch.frames.push_back({0, view, batch.settings().cameras.at(view)});

    Staging staging;
    const PackedBatch packed = pack_batch(batch, device, staging);
    const size_t pixels = packed.view.pixel_index(packed.view.frame_count, {0, 0});
    std::byte* memory = bench_memory(device, 4 * (pixels + raster_scratch_size(packed.groups[0])));
    HitStorage storage;
    const std::unique_ptr<Queue> queue = device.make_queue();
    storage.reserve(device, *queue, packed.view.size, packed.view.frame_count, 1);
    const FilmPass pass{.batch = packed.view,
                        .hits = storage.view(kPixelCenter, 0),
                        .film = {Rgbf(0), true},
                        .images = {reinterpret_cast<Texel<uint8_t>*>(memory), nullptr, nullptr},
                        .sums = nullptr,
                        .sample_count = 1,

                        .sample_spacing = kSubpixels};
    staging.upload(*queue);
    rasterize(queue->executor(), packed.groups[0], pass.hits,
              reinterpret_cast<uint32_t*>(memory) + pixels);

    const double evaluations = 3 * covered_pixels(*queue, pass.hits.hits, pixels);
    if (whole_job) {
      time_job(state, device, job);
      state.counters["evals_per_second"] = {evaluations,
                                            benchmark::Counter::kIsIterationInvariantRate};
      return;
    }
    // The general kernel, which exists at every precision.
    time_kernel(state, *queue, evaluations,
                [&](const Executor& executor) { shade(executor, pass, precision); });
    state.counters["frames_per_second"] = {static_cast<double>(packed.view.frame_count),
                                           benchmark::Counter::kIsIterationInvariantRate};
  }

  /// Every row draws the same frames, so they are counted once for each size of batch.
  static double covered_pixels(Queue& queue, const Hit* hits, size_t pixels) {
    static std::map<size_t, double> known;
    if (!known.contains(pixels)) {
      std::vector<Hit> copy(pixels);
      queue.copy(copy.data(), hits, pixels * sizeof(Hit));
      queue.wait();
      known[pixels] = static_cast<double>(pixels - std::ranges::count_if(copy, &Hit::missed));
    }
    return known[pixels];
  }
};

}  // namespace

void register_models() {
  using benchmark::State;
  for (const ModelEntry& model : all_models()) {
    for (const Precision precision : kPrecisions) {
      const ModelRow row{model, precision};
      const auto add = [&](std::string_view kind, const DeviceBenchmark& run) {
        register_on_devices(fmt::format("{}/{}/{}", kind, model.info.name, name_of(precision)),
                            run);
      };
      add("stream", [row](State& state, Device& device) { row.stream(state, device); });
      add("registers", [row](State& state, Device& device) {
        row.in_registers(state, device, ModelFunction::kEval);
      });
      add("sample", [row](State& state, Device& device) {
        row.in_registers(state, device, ModelFunction::kSample);
      });
      add("frame", [row](State& state, Device& device) { row.frame(state, device); });
    }
  }
}

}  // namespace shadekiln
