// Runs jobs on a device.
#pragma once

#include "host/job/selection.h"
#include "host/render/frame_sink.h"

namespace shadekiln {

struct RenderOptions {
  size_t batch = 0;  ///< Frames per launch; 0 chooses. It never changes the result.
  /// Gets how many of the job's frames are dealt with.
  std::function<void(uint64_t)> progress = [](uint64_t /*frames*/) {};
  Warn warn = [](const std::string& /*message*/) {};
  AssetLimits limits{};
  /// Once this is set, `run` stores the batches that are finished and throws Stopped.
  std::atomic<bool>* stop = nullptr;
  Profile* profile = nullptr;
  /// The sink wants this many frames at a time, so no launch is larger, and one serves if it can.
  size_t frames_wanted = 0;
};

struct RenderReport {
  uint64_t rendered = 0;
  size_t skipped_assets = 0;
  uint64_t frames = 0;  ///< In the share that was asked for
  // Of a dataset
  size_t gone_assets = 0;
  uint64_t kept_frames = 0;  ///< Those of the assets that are gone
};

/// Keeps its assets and buffers from one run to the next. The job must outlive it.
class Renderer {
 public:
  Renderer(Device& device, const Job& job, RenderOptions options = {});

  /// Throws now what the first scene's files would throw later, so that no dataset is begun for it.
  /// Returns the fingerprints of the files that all scenes share.
  Fingerprints load_first_scene();

  /// Renders every frame that the sink does not hold. If memory runs out, batches get smaller; if
  /// one frame does not fit, throws OutOfMemory.
  RenderReport run(FrameSink& sink, const Selection& selection);
  RenderReport run(FrameSink& sink) { return run(sink, Selection::of(job_, {})); }

 private:
  struct Flight;
  struct Run;

  [[nodiscard]] size_t batch_size(const SceneSpec& settings,
                                  std::span<const Delivery> deliveries) const;
  void run_pipeline(Run& run);
  /// False if there is nothing left to give up.
  bool use_less_memory(size_t failed_batch_size);

  Device& device_;
  const Job& job_;
  RenderOptions options_;
  AssetCache assets_;
  std::vector<std::unique_ptr<BatchSlot>> slots_;
  static constexpr size_t kSlots = 4;
  size_t slot_count_ = kSlots;
  size_t wave_bytes_ = WaveRunner::kUsualBytes;     ///< For each slot
  static constexpr size_t kMaxBatchFrames = 65535;  ///< A grid holds one in each of its layers.
  size_t batch_limit_ = kMaxBatchFrames;
};

}  // namespace shadekiln
