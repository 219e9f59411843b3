// Renders a job in the background, a few batches ahead of their use.
#pragma once

#include <chrono>
#include <deque>

#include "host/render/renderer.h"
#include "host/stream/frame_batch.h"

namespace shadekiln {

struct StreamOptions {
  static constexpr size_t kMaxBatch = size_t{1} << 20U;

  /// Frames in each batch, but for the last and one that a change of size ends. 0 chooses.
  size_t batch = 0;
  Shard shard{};
  Shard part{};  ///< Of that shard, where it has a stream on each of several devices
  AssetLimits limits{};
};

class FrameStream {
 public:
  FrameStream(std::shared_ptr<const Job> job, std::shared_ptr<SharedDevice> device,
              const StreamOptions& options = {});
  FrameStream(const FrameStream&) = delete;
  FrameStream& operator=(const FrameStream&) = delete;
  /// The batches that were given out stay valid.
  ~FrameStream() { stop(); }

  /// From any thread. `next` then soon gives nothing.
  void stop();

  /// Nothing at the job's end. If the job failed, it throws that after the batches that came
  /// before. A batch's arrays are complete, so any stream of the device may read them at once.
  std::optional<FrameBatch> next();
  /// Whether `next` would now return without waiting.
  bool wait_for(std::chrono::milliseconds patience);
  /// Those since the last call, such as of skipped assets.
  std::vector<std::string> take_warnings();

 private:
  void produce(const std::shared_ptr<const Job>& job, const StreamOptions& options);
  void offer(FrameBatch batch);

  std::shared_ptr<SharedDevice> device_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<FrameBatch> ready_;
  std::vector<std::string> warnings_;
  std::exception_ptr failure_;
  bool ended_ = false;
  std::atomic<bool> stop_ = false;
  std::jthread thread_;  // Last, so that it ends first.
};

}  // namespace shadekiln
