// The CPU or one GPU: its memory, and queues of work on it.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/exec/executor.h"

namespace shadekiln {

class OutOfMemory : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

enum class Memory : uint8_t {
  kDevice,
  kHost,  ///< Pinned where the device is a GPU, so that copies overlap other work.
};

enum class QueueKind : uint8_t {
  kLowLatency,  ///< Short steps that the host waits for. They go first, and waiting spins.
  kThroughput,  ///< Long work. Waiting leaves the core to others.
};

/// Work that runs in order. On a GPU, every call but `wait` and `time` returns before its work is
/// done.
class Queue {
 public:
  virtual ~Queue() = default;
  /// Also makes the device current on this thread, so ask for it next to the launch.
  virtual Executor executor() = 0;
  /// In any direction. Host memory that is not Memory::kHost may be reused at once.
  virtual void copy(void* to, const void* from, size_t bytes) = 0;
  virtual void clear(void* device_memory, size_t bytes) = 0;
  virtual void wait() = 0;
  /// Later work starts only when what `other`, a queue of the same device, has now is done.
  virtual void follow(Queue& /*other*/) {}
  /// Calls `note`, on any thread, once the work before it is done. It must not use the device.
  virtual void then(std::function<void()> note) = 0;
  /// The seconds that the work queued by `enqueue` takes: by CUDA events on a GPU.
  virtual double time(const std::function<void()>& enqueue) = 0;

  // Its executors have these two.
  const std::atomic<bool>* abandon = nullptr;
  const LaunchObserver* observer = nullptr;
};

/// Waits for what `enqueue` queued, even if it throws, so that the memory involved can then go.
template <class Enqueue>
void finish_with(Queue& queue, const Enqueue& enqueue) {
  try {
    enqueue();
  } catch (...) {
    queue.wait();
    throw;
  }
  queue.wait();
}

class Device {
 public:
  virtual ~Device() = default;

  [[nodiscard]] virtual bool is_gpu() const = 0;
  /// "cpu" or "cuda:N"
  [[nodiscard]] virtual std::string id() const = 0;
  /// That N
  [[nodiscard]] virtual int gpu_index() const { return 0; }
  [[nodiscard]] virtual std::string name() const = 0;
  std::unique_ptr<Queue> make_queue(QueueKind kind = QueueKind::kLowLatency) {
    std::unique_ptr<Queue> queue = open_queue(kind);
    if (observer_) queue->observer = &observer_;
    return queue;
  }
  /// Reports each kernel that queues made from now on launch.
  void observe_launches(LaunchObserver observer) { observer_ = std::move(observer); }
  /// Waits for all of its queues.
  virtual void wait() = 0;

  /// Caps the device memory that this object hands out.
  void set_memory_limit(size_t bytes) { limit_ = bytes; }
  /// Freed device memory beyond this much goes back to the system. By default all of it is kept.
  virtual void keep_idle_memory(size_t /*bytes*/) noexcept {}

  /// Aligned for any of our types. Throws OutOfMemory.
  void* allocate(size_t bytes, Memory memory);
  /// No queue may still have work that uses it.
  void release(void* data, size_t bytes, Memory memory) noexcept;

 private:
  virtual std::unique_ptr<Queue> open_queue(QueueKind kind) = 0;
  /// Null if there is no room.
  virtual void* try_allocate(size_t bytes, Memory memory) = 0;
  virtual void deallocate(void* data, Memory memory) noexcept = 0;
  std::atomic<size_t>& bytes_in_use(Memory memory);

  std::atomic<size_t> device_bytes_ = 0;
  std::atomic<size_t> pinned_bytes_ = 0;
  size_t limit_ = SIZE_MAX;
  LaunchObserver observer_;
};

/// `lane_shuffle` is that of Executor.
std::unique_ptr<Device> open_cpu(uint32_t lane_shuffle = 0);
/// Throws InputError, with CUDA's reason, if that GPU cannot run our kernels. CUDA's memory pools
/// are used where the card has them and `may_use_pools` allows.
std::unique_ptr<Device> open_gpu(int index, bool may_use_pools = true);
/// At least 1. Throws InputError, with CUDA's reason, if there is none.
int count_gpus();
/// Whether this is a build without CUDA, on a machine with an NVIDIA GPU.
bool build_lacks_cuda_for_gpu();
inline constexpr const char* kRebuildAdvice =
    "this machine has an NVIDIA GPU, but Shadekiln was built without CUDA, so it uses the CPU. "
    "Install CUDA Toolkit 12.4 or later, and then build Shadekiln again; with pip, add "
    "--force-reinstall --no-cache-dir";

struct OpenedDevice {
  std::unique_ptr<Device> device;
  std::string why_not_gpu;     ///< Set where `auto` chose the CPU.
  bool needs_rebuild = false;  ///< As build_lacks_cuda_for_gpu, where `auto` chose the CPU
};

/// `request` is auto, cpu, cuda or cuda:N. Only auto falls back to the CPU.
OpenedDevice open_device(std::string_view request);

/// The requests that cuda:0,1 or cuda:all stands for. Any other stands for itself.
std::vector<std::string> list_devices(std::string_view request);

}  // namespace shadekiln
