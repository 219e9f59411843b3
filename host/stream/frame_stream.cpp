#include "host/stream/frame_stream.h"

namespace shadekiln {
namespace {

/// An endless job whose every asset is bad would otherwise neither give a frame nor end.
class StreamSink final : public BatchingSink {
 public:
  using BatchingSink::BatchingSink;

  std::function<void()> store(BatchSlot& slot) override {
    skipped_in_a_row_ = 0;
    return BatchingSink::store(slot);
  }

  void skip(const BadInput& input, const Selection::Run& /*run*/, uint64_t frames) override {
    if (*stop) throw Stopped();
    if (frames > 0 && ++skipped_in_a_row_ > most_skipped_in_a_row)
      throw InputError("none of the job's assets can be loaded: {}", input.reason);
  }

  const std::atomic<bool>* stop = nullptr;
  uint64_t most_skipped_in_a_row = UINT64_MAX;

 private:
  std::atomic<uint64_t> skipped_in_a_row_ = 0;
};

/// More scenes than could be bad one after another if any asset of the job were good.
uint64_t scenes_that_try_every_asset(const Job& job) {
  uint64_t scenes = job.draws_per_frame() ? job.view_count() : 1;
  for (const Axis& axis : job.axes()) scenes *= axis.size();
  uint64_t choices = 1;
  for (const auto& draw : job.draws()) choices = max<uint64_t>(choices, draw->choice_count());
  return min<uint64_t>(scenes, UINT32_MAX) * 64 * choices;
}

}  // namespace

FrameStream::FrameStream(std::shared_ptr<const Job> job, std::shared_ptr<SharedDevice> device,
                         const StreamOptions& options)
    : device_(std::move(device)) {
  if (options.batch > StreamOptions::kMaxBatch)
    throw InputError("a batch of {} frames is past the limit of {}", options.batch,
                     StreamOptions::kMaxBatch);
  thread_ = std::jthread([this, job = std::move(job), options] {
    std::exception_ptr failure;
    try {
      produce(job, options);
    } catch (...) {
      failure = std::current_exception();
    }

    const std::scoped_lock lock(mutex_);
    if (!stop_) failure_ = failure;
    ended_ = true;
    changed_.notify_all();
  });
}

void FrameStream::stop() {
  const std::scoped_lock lock(mutex_);
  stop_ = true;
  changed_.notify_all();
}

void FrameStream::produce(const std::shared_ptr<const Job>& job, const StreamOptions& options) {
  const SharedDevice::Pooling pooling(*device_);
  const size_t length = min(options.batch, Selection::of(*job, options.shard).frame_count);
  StreamSink sink(job, device_, length, [this](FrameBatch batch) { offer(std::move(batch)); });
  sink.stop = &stop_;
  if (job->is_endless()) sink.most_skipped_in_a_row = scenes_that_try_every_asset(*job);
  const auto warn = [this](const std::string& message) {
    const std::scoped_lock lock(mutex_);
    warnings_.push_back(message);
  };
  Renderer(device_->get(), *job,
           {.warn = warn, .limits = options.limits, .stop = &stop_, .frames_wanted = length})
      .run(sink, Selection::of(*job, options.shard, options.part));
  sink.flush();
}

void FrameStream::offer(FrameBatch batch) {
  constexpr size_t kMostReady = 2;
  // A user's host code can run far ahead of the work that it queues on the batches that it drops.
  constexpr size_t kMostUnfreed = 8;
  size_t bytes = 0;
  for (const auto& [name, array] : batch.arrays) bytes += array.bytes();
  device_->wait_for_returns(kMostUnfreed * bytes);
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return stop_ || ready_.size() < kMostReady; });
  if (!stop_) ready_.push_back(std::move(batch));
  changed_.notify_all();
}

bool FrameStream::wait_for(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, patience, [&] { return ended_ || !ready_.empty(); });
}

std::optional<FrameBatch> FrameStream::next() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return ended_ || !ready_.empty(); });
  if (ready_.empty()) {
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
    return std::nullopt;
  }
  FrameBatch batch = std::move(ready_.front());
  ready_.pop_front();
  changed_.notify_all();
  return batch;
}

std::vector<std::string> FrameStream::take_warnings() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(warnings_, {});
}

}  // namespace shadekiln
