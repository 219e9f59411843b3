#include <fmt/format.h>

#include <chrono>
#include <cstring>
#include <new>

#include "host/base/resources.h"
#include "host/device/device.h"
#include "kernels/exec/cpu_threads.h"

namespace shadekiln {
namespace {

constexpr std::align_val_t kAlignment{256};

/// One core cannot fill the memory bus, so large ranges are split.
template <class Body>
void in_chunks(size_t bytes, const Body& body) {
  constexpr size_t kChunk = size_t{1} << 20U;
  run_on_all_cores((bytes + kChunk - 1) / kChunk, [&](size_t begin, size_t end) {
    body(begin * kChunk, std::min(end * kChunk, bytes) - begin * kChunk);
  });
}

class CpuQueue final : public Queue {
 public:
  explicit CpuQueue(uint32_t lane_shuffle) : lane_shuffle_(lane_shuffle) {}

  Executor executor() override {
    return {.lane_shuffle = lane_shuffle_, .abandon = abandon, .observer = observer};
  }

  void copy(void* to, const void* from, size_t bytes) override {
    in_chunks(bytes, [&](size_t offset, size_t size) {
      std::memcpy(static_cast<char*>(to) + offset, static_cast<const char*>(from) + offset, size);
    });
  }

  void clear(void* device_memory, size_t bytes) override {
    in_chunks(bytes, [&](size_t offset, size_t size) {
      std::memset(static_cast<char*>(device_memory) + offset, 0, size);
    });
  }

  void wait() override {}
  void then(std::function<void()> note) override { note(); }

  double time(const std::function<void()>& enqueue) override {
    const auto start = std::chrono::steady_clock::now();
    enqueue();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

 private:
  uint32_t lane_shuffle_;
};

class CpuDevice final : public Device {
 public:
  explicit CpuDevice(uint32_t lane_shuffle) : lane_shuffle_(lane_shuffle) {}

  [[nodiscard]] bool is_gpu() const override { return false; }
  [[nodiscard]] std::string id() const override { return "cpu"; }
  [[nodiscard]] std::string name() const override { return fmt::format("{} threads", threads_); }
  void wait() override {}

 private:
  std::unique_ptr<Queue> open_queue(QueueKind /*kind*/) override {
    return std::make_unique<CpuQueue>(lane_shuffle_);
  }

  void* try_allocate(size_t bytes, Memory /*memory*/) override {
    return operator new(bytes, kAlignment, std::nothrow);
  }

  void deallocate(void* data, Memory /*memory*/) noexcept override {
    operator delete(data, kAlignment);
  }

  uint32_t lane_shuffle_;
  size_t threads_ = usable_resources().cores;
};

}  // namespace

std::unique_ptr<Device> open_cpu(uint32_t lane_shuffle) {
  return std::make_unique<CpuDevice>(lane_shuffle);
}

}  // namespace shadekiln
