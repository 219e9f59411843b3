#include "host/render/renderer_group.h"

#include <numeric>
#include <set>

namespace shadekiln {
namespace {

/// Lets several renderers use a sink that was written for one.
class SharedSink final : public FrameSink {
 public:
  explicit SharedSink(FrameSink& sink) : sink_(sink) {}

  [[nodiscard]] Delivery delivery(const OutputSpec& output) const override {
    return sink_.delivery(output);
  }

  std::vector<uint64_t> finished_views(const Selection::Run& run) override {
    return sink_.finished_views(run);
  }

  std::function<void()> store(BatchSlot& slot) override {
    return [this, commit = sink_.store(slot)] {
      const std::scoped_lock lock(commit_mutex_);
      commit();
    };
  }

  void skip(const BadInput& input, const Selection::Run& run, uint64_t frames) override {
    const std::scoped_lock lock(skip_mutex_);
    skipped_.insert(input.file.path);
    sink_.skip(input, run, frames);
  }

  [[nodiscard]] size_t skipped_assets() const { return skipped_.size(); }

 private:
  FrameSink& sink_;
  std::mutex commit_mutex_;
  std::mutex skip_mutex_;
  std::set<std::filesystem::path> skipped_;
};

}  // namespace

RendererGroup::RendererGroup(std::span<Device* const> devices, const Job& job,
                             RenderOptions options)
    : job_(job), options_(std::move(options)), done_(devices.size()) {
  if (options_.stop == nullptr) options_.stop = &own_stop_;
  RenderOptions each = options_;
  if (each.limits.workers == 0)
    each.limits.workers = divide_rounding_up(usable_resources().cores, devices.size());
  each.warn = [this](const std::string& message) {
    const std::scoped_lock lock(mutex_);
    options_.warn(message);
  };
  for (Device* device : devices) {
    each.progress = [this, part = renderers_.size()](uint64_t done) {
      const std::scoped_lock lock(mutex_);
      done_[part] = done;
      options_.progress(std::reduce(done_.begin(), done_.end()));
    };
    renderers_.push_back(std::make_unique<Renderer>(*device, job, each));
  }
}

RenderReport RendererGroup::run(FrameSink& sink, const Shard& shard, const FrameKeys& dealt) {
  std::ranges::fill(done_, 0);
  SharedSink shared(sink);
  std::atomic<uint64_t> rendered = 0;
  std::atomic<uint64_t> frames = 0;
  std::exception_ptr first_failure;
  const auto run_part = [&](size_t part) {
    try {
      const RenderReport report = renderers_[part]->run(
          shared, Selection::of(job_, dealt, shard, {part, renderers_.size()}));
      rendered += report.rendered;
      frames += report.frames;
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!first_failure) first_failure = std::current_exception();
      *options_.stop = true;
    }
  };
  {
    std::vector<std::jthread> others;
    for (size_t part = 1; part < renderers_.size(); ++part) others.emplace_back(run_part, part);
    run_part(0);
  }
  if (first_failure) std::rethrow_exception(first_failure);
  return {rendered, shared.skipped_assets(), frames};
}

}  // namespace shadekiln
