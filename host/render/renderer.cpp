#include "host/render/renderer.h"

#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include "host/render/batch_planner.h"

namespace shadekiln {

/// A batch on its way through the pipeline.
struct Renderer::Flight {
  BatchSlot* slot = nullptr;
  BatchPlanner::Mark start{};
  uint64_t position_after = 0;
  std::function<void()> commit{};
  std::exception_ptr shortage{};  ///< Set if there was no memory to bring its images to the host
};

struct Renderer::Run {
  FrameSink& sink;
  BatchPlanner planner;
  uint64_t rendered = 0;
  size_t last_batch_size = 0;
  /// Why planning stopped early. It is thrown once the batches before it are safely stored.
  std::exception_ptr failure = nullptr;
  BatchPlanner::Mark restart{};  ///< Where to go on, if that was for want of memory
  /// The first batch that could not be stored. It and all after it are rendered again.
  std::optional<Flight> grounded{};
  std::atomic<bool> is_short_of_memory = false;
};

Renderer::Renderer(Device& device, const Job& job, RenderOptions options)
    : device_(device),
      job_(job),
      options_(std::move(options)),
      assets_(device, options_.warn, options_.limits, options_.stop, options_.profile) {}

Fingerprints Renderer::load_first_scene() {
  Variant first = job_.variant(0);
  Fingerprints shared;
  std::vector<std::shared_ptr<const void>> loads;
  for (const ObjectSpec& object : first.scene.objects)
    loads.push_back(object.mesh.varies ? nullptr : assets_.prefetch(object));
  for (size_t i = 0; i < loads.size(); ++i) {
    const ObjectSpec& object = first.scene.objects[i];
    if (object.mesh.varies) assets_.check_shared_textures(object);
    if (object.mesh.varies || object.shape || object.mesh.is_in_memory()) continue;
    const std::shared_ptr<const DeviceMesh> mesh = assets_.mesh(object);
    shared[object.mesh.name] = mesh->fingerprint;
    loads[i] = mesh;
  }
  for (const auto& [name, file] : job_.files().shared()) {
    if (!shared.contains(name)) shared[name] = assets_.fingerprint(file);
  }

  if (std::erase_if(first.scene.objects,
                    [](const ObjectSpec& object) { return object.mesh.varies; }) > 0)
    first.scene.cameras = {};
  try {
    load_scene(std::move(first), assets_);
  } catch (const BadInputs&) {  // NOLINT(bugprone-empty-catch): each is dealt with in its turn.
  }
  return shared;
}

size_t Renderer::batch_size(const SceneSpec& settings, std::span<const Delivery> deliveries) const {
  const size_t pixels = static_cast<size_t>(settings.image.size.x) * settings.image.size.y;
  // A list of samples counts them in 32 bits, and a pixel may take two for each of its hits.
  const size_t limit =
      std::clamp<size_t>(UINT32_MAX / (2 * pixels * layers_per_pass(settings)), 1, batch_limit_);
  if (options_.batch != 0) return std::min(options_.batch, limit);
  // Enough work to fill the device, and no more: small batches overlap better and show progress.
  const size_t hits_wanted = device_.is_gpu() ? size_t{1} << 26U : size_t{1} << 22U;
  // The fast estimator's film takes as much memory as 32 hits.
  size_t frames =
      hits_wanted / (pixels * max(settings.render.samples, settings.may_adapt() ? 32 : 1));
  constexpr size_t kMaxDownloadBytes = size_t{64} << 20U;
  constexpr size_t kUsualCompression = 8;
  size_t bytes = 1;
  for (size_t i = 0; i < deliveries.size(); ++i) {
    const size_t raw = pixels * job_.outputs()[i].bytes_per_pixel();
    bytes += (deliveries[i].pixels ? raw : 0) + (deliveries[i].png ? raw / kUsualCompression : 0);
  }
  frames = std::min(frames, kMaxDownloadBytes / bytes);
  // One sample is rendered so quickly that joining launches would cost a good part of the time.
  const size_t stretch = settings.render.samples == 1 ? 4 : 1;
  if (options_.frames_wanted != 0 && options_.frames_wanted <= stretch * frames)
    return std::min(options_.frames_wanted, limit);
  return std::clamp<size_t>(frames, 1, std::min<size_t>(limit, 4096));
}

void Renderer::run_pipeline(Run& run) {
  while (slots_.size() < slot_count_)
    slots_.push_back(std::make_unique<BatchSlot>(device_, job_.outputs(), options_.stop,
                                                 options_.profile, wave_bytes_));
  std::vector<Delivery> deliveries;
  for (const OutputSpec& output : job_.outputs()) deliveries.push_back(run.sink.delivery(output));
  size_t turn = 0;

  // Batches leave in order and there is one token for each slot, so the slot whose turn it is is
  // free.
  const auto submit = [&](tbb::flow_control& control) -> Flight {
    run.last_batch_size = 0;
    try {
      if (run.is_short_of_memory) throw OutOfMemory("");
      if (options_.stop != nullptr && *options_.stop) throw Stopped();
      const Profile::Scope scope(options_.profile, Stage::kPlan);
      Batch batch = run.planner.next(
          [&](const SceneSpec& settings) { return batch_size(settings, deliveries); });
      run.last_batch_size = batch.frames.size();
      if (!batch.frames.empty()) {
        BatchSlot& slot = *slots_[turn++ % slots_.size()];
        slot.render(std::move(batch), deliveries);
        return {&slot, run.planner.last_start(), run.planner.done()};
      }
    } catch (...) {
      run.failure = std::current_exception();
    }
    control.stop();
    return {};
  };
  const auto store = [&](Flight flight) {
    try {
      flight.slot->finish();
    } catch (const OutOfMemory&) {
      flight.shortage = std::current_exception();
      run.is_short_of_memory = true;
      return flight;
    }
    // Or this thread, between its frames, might take up the planning and wait there for an asset.
    tbb::this_task_arena::isolate([&] { flight.commit = run.sink.store(*flight.slot); });
    return flight;
  };
  const auto commit = [&](const Flight& flight) {
    if (flight.shortage && !run.grounded) run.grounded = flight;
    if (run.grounded) return;
    const Profile::Scope scope(options_.profile, Stage::kWrite);
    flight.commit();
    run.rendered += flight.slot->batch().frames.size();
    options_.progress(flight.position_after);
  };
  tbb::parallel_pipeline(
      slots_.size(), tbb::make_filter<void, Flight>(tbb::filter_mode::serial_in_order, submit) &
                         tbb::make_filter<Flight, Flight>(tbb::filter_mode::parallel, store) &
                         tbb::make_filter<Flight, void>(tbb::filter_mode::serial_in_order, commit));

  run.restart = run.planner.last_start();
  if (const std::optional<Flight> grounded = std::exchange(run.grounded, {})) {
    run.is_short_of_memory = false;
    run.failure = grounded->shortage;
    run.restart = grounded->start;
    run.last_batch_size = grounded->slot->batch().frames.size();
  }
}

bool Renderer::use_less_memory(size_t failed_batch_size) {
  slots_.clear();
  assets_.stop_keeping();
  // Or the waves would take what smaller batches free, and leave none for the next asset.
  wave_bytes_ = std::max(wave_bytes_ / 4, WaveRunner::kUsualBytes / 16);
  if (batch_limit_ > 1) {
    batch_limit_ =
        std::max<size_t>((failed_batch_size > 0 ? failed_batch_size : batch_limit_) / 2, 1);
    return true;
  }
  return std::exchange(slot_count_, 1) > 1;
}

RenderReport Renderer::run(FrameSink& sink, const Selection& selection) {
  Run run{sink, {job_, selection, assets_, sink, options_.warn}};
  if (selection.is_first_share) run.planner.report_left_out();
  const size_t limit_before = batch_limit_;
  for (run_pipeline(run); run.failure; run_pipeline(run)) {
    try {
      std::rethrow_exception(std::exchange(run.failure, nullptr));
    } catch (const Abandoned&) {
      slots_.clear();
      throw Stopped();
    } catch (const OutOfMemory& error) {
      if (use_less_memory(run.last_batch_size)) {
        run.planner.rewind(run.restart);
        continue;
      }
      const bool encodes_png = std::ranges::any_of(
          job_.outputs(), [&](const OutputSpec& output) { return sink.delivery(output).png; });
      if (run.last_batch_size > 0 || !run.planner.skip_next("does not fit in the device's memory"))
        throw OutOfMemory(fmt::format("even one frame does not fit: {}{}", error.what(),
                                      encodes_png ? "; --png host needs less" : ""));
      batch_limit_ = limit_before;
      slot_count_ = kSlots;
      wave_bytes_ = WaveRunner::kUsualBytes;
    }
  }
  if (batch_limit_ < limit_before)
    options_.warn(fmt::format("memory was short, so batches were cut to {} frames", batch_limit_));
  options_.progress(selection.frame_count);
  return {run.rendered, run.planner.skipped_assets(), selection.frame_count};
}

}  // namespace shadekiln
