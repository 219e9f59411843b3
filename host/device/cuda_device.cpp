#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <optional>

#include "host/base/error.h"
#include "host/base/resources.h"
#include "host/device/block_cache.h"
#include "host/device/device.h"
#include "kernels/exec/cuda_check.h"
#include "kernels/exec/probe.h"

namespace shadekiln {
namespace {

/// For clean-up, which cannot throw.
void report(cudaError_t status, const char* call) {
  if (status != cudaSuccess)
    (void)std::fprintf(stderr, "%s failed: %s\n", call, cudaGetErrorString(status));
}

class CudaEvent {
 public:
  explicit CudaEvent(unsigned flags = cudaEventDefault) {
    SK_CUDA(cudaEventCreateWithFlags(&event_, flags));
  }
  CudaEvent(const CudaEvent&) = delete;
  CudaEvent& operator=(const CudaEvent&) = delete;
  ~CudaEvent() { report(cudaEventDestroy(event_), "cudaEventDestroy"); }
  [[nodiscard]] cudaEvent_t get() const { return event_; }

 private:
  cudaEvent_t event_ = nullptr;
};

class CudaQueue final : public Queue {
 public:
  CudaQueue(int device, QueueKind kind) : device_(device) {
    SK_CUDA(cudaSetDevice(device_));
    SK_CUDA(cudaStreamCreateWithPriority(&stream_, cudaStreamNonBlocking,
                                         kind == QueueKind::kLowLatency ? -1 : 0));
    if (kind == QueueKind::kThroughput)
      finished_.emplace(cudaEventBlockingSync | cudaEventDisableTiming);
  }
  CudaQueue(const CudaQueue&) = delete;
  CudaQueue& operator=(const CudaQueue&) = delete;
  ~CudaQueue() override {
    report(cudaStreamSynchronize(stream_), "cudaStreamSynchronize");
    report(cudaStreamDestroy(stream_), "cudaStreamDestroy");
  }

  Executor executor() override {
    return {.on_gpu = true, .stream = stream(), .observer = observer};
  }

  [[nodiscard]] cudaStream_t handle() const { return stream_; }

  void copy(void* to, const void* from, size_t bytes) override {
    SK_CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()));
  }

  void clear(void* device_memory, size_t bytes) override {
    SK_CUDA(cudaMemsetAsync(device_memory, 0, bytes, stream()));
  }

  void wait() override {
    if (!finished_) {
      SK_CUDA(cudaStreamSynchronize(stream()));
    } else if (cudaStreamQuery(stream()) != cudaSuccess) {
      // NOLINTBEGIN(bugprone-unchecked-optional-access): stream() does not empty it.
      SK_CUDA(cudaEventRecord(finished_->get(), stream_));
      SK_CUDA(cudaEventSynchronize(finished_->get()));
      // NOLINTEND(bugprone-unchecked-optional-access)
    }
  }

  void follow(Queue& other) override {
    cudaStream_t earlier = dynamic_cast<CudaQueue&>(other).stream();
    const CudaEvent done(cudaEventDisableTiming);
    SK_CUDA(cudaEventRecord(done.get(), earlier));
    SK_CUDA(cudaStreamWaitEvent(stream_, done.get()));
  }

  void then(std::function<void()> note) override {
    using Note = std::function<void()>;
    auto held = std::make_unique<Note>(std::move(note));
    const auto call = [](void* data) { (*std::unique_ptr<Note>(static_cast<Note*>(data)))(); };
    SK_CUDA(cudaLaunchHostFunc(stream(), call, held.get()));
    std::ignore = held.release();
  }

  double time(const std::function<void()>& enqueue) override {
    SK_CUDA(cudaSetDevice(device_));
    const CudaEvent start;
    const CudaEvent stop;
    SK_CUDA(cudaEventRecord(start.get(), stream_));
    enqueue();
    SK_CUDA(cudaEventRecord(stop.get(), stream_));
    SK_CUDA(cudaEventSynchronize(stop.get()));
    float milliseconds = 0;
    SK_CUDA(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()));
    return milliseconds * 1e-3;
  }

 private:
  /// The current device belongs to the thread, and a queue moves between threads.
  cudaStream_t stream() {
    SK_CUDA(cudaSetDevice(device_));
    return stream_;
  }

  int device_;
  cudaStream_t stream_ = nullptr;
  std::optional<CudaEvent> finished_;
};

/// Null if there is no room.
template <class Allocate>
void* allocated_by(const Allocate& allocate) {
  void* data = nullptr;
  const cudaError_t allocation = allocate(&data);
  if (allocation == cudaErrorMemoryAllocation) {
    (void)cudaGetLastError();  // Or the next launch would report it.
    return nullptr;
  }
  SK_CUDA(allocation);
  return data;
}

/// cudaMallocHost pins small pages one by one, and holds up every other CUDA call meanwhile.
void* allocate_pinned(size_t bytes) {
  constexpr size_t kHugePage = size_t{2} << 20U;
  const size_t alignment = bytes < kHugePage / 2 ? sysconf(_SC_PAGESIZE) : kHugePage;
  const size_t size = (bytes + alignment - 1) / alignment * alignment;
  std::unique_ptr<void, void (*)(void*)> block(std::aligned_alloc(alignment, size), std::free);
  if (!block) return nullptr;
  madvise(block.get(), size, MADV_HUGEPAGE);
  std::memset(block.get(), 0, size);
  const void* pinned = allocated_by([&](void** data) {
    *data = block.get();
    return cudaHostRegister(*data, size, cudaHostRegisterPortable);
  });
  return pinned == nullptr ? nullptr : block.release();
}

void free_pinned(void* block) {
  report(cudaHostUnregister(block), "cudaHostUnregister");
  std::free(block);
}

size_t most_idle_pinned() { return memory_budget(size_t{2} << 30U, 8); }

void* allocate_unpooled(size_t bytes) {
  return allocated_by([&](void** to) { return cudaMalloc(to, bytes); });
}

void free_unpooled(void* block) { report(cudaFree(block), "cudaFree"); }

/// Both kinds of memory are kept for use again: a plain cudaFree or cudaFreeHost waits for every
/// queue. Some virtual GPUs have no memory pools, and there we keep the blocks ourselves.
class CudaDevice final : public Device {
 public:
  CudaDevice(int index, bool may_use_pools)
      : index_(index),
        pool_queue_(index, QueueKind::kLowLatency),
        unpooled_(allocate_unpooled, free_unpooled, SIZE_MAX),
        pinned_(allocate_pinned, free_pinned, most_idle_pinned()) {
    cudaDeviceProp properties{};
    SK_CUDA(cudaGetDeviceProperties(&properties, index));
    name_ = properties.name;
    if (properties.memoryPoolsSupported == 0 || !may_use_pools) return;
    cudaMemPoolProps pool{};
    pool.allocType = cudaMemAllocationTypePinned;
    pool.location = {cudaMemLocationTypeDevice, index};
    SK_CUDA(cudaMemPoolCreate(&pool_, &pool));
    uint64_t keep_all = UINT64_MAX;
    SK_CUDA(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &keep_all));
  }
  CudaDevice(const CudaDevice&) = delete;
  CudaDevice& operator=(const CudaDevice&) = delete;
  ~CudaDevice() override {
    if (pool_ != nullptr) report(cudaMemPoolDestroy(pool_), "cudaMemPoolDestroy");
  }

  [[nodiscard]] bool is_gpu() const override { return true; }
  [[nodiscard]] std::string id() const override { return fmt::format("cuda:{}", index_); }
  [[nodiscard]] int gpu_index() const override { return index_; }
  [[nodiscard]] std::string name() const override { return name_; }

  void wait() override {
    SK_CUDA(cudaSetDevice(index_));
    SK_CUDA(cudaDeviceSynchronize());
  }

  void keep_idle_memory(size_t bytes) noexcept override {
    pinned_.keep_idle(std::min(bytes, most_idle_pinned()));
    unpooled_.keep_idle(bytes);
    if (pool_ == nullptr) return;
    uint64_t threshold = bytes;
    report(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &threshold),
           "cudaMemPoolSetAttribute");
    // The pool gives memory back when a stream is waited for.
    report(cudaStreamSynchronize(pool_queue_.handle()), "cudaStreamSynchronize");
  }

 private:
  std::unique_ptr<Queue> open_queue(QueueKind kind) override {
    return std::make_unique<CudaQueue>(index_, kind);
  }

  void* try_allocate(size_t bytes, Memory memory) override {
    cudaStream_t stream = pool_queue_.executor().stream;
    if (memory == Memory::kHost) return pinned_.take(bytes);
    if (pool_ == nullptr) return unpooled_.take(bytes);
    void* data =
        allocated_by([&](void** to) { return cudaMallocFromPoolAsync(to, bytes, pool_, stream); });
    pool_queue_.wait();
    return data;
  }

  void deallocate(void* data, Memory memory) noexcept override {
    report(cudaSetDevice(index_), "cudaSetDevice");
    if (memory == Memory::kHost) pinned_.give_back(data);
    else if (pool_ == nullptr) unpooled_.give_back(data);
    else report(cudaFreeAsync(data, pool_queue_.handle()), "cudaFreeAsync");
  }

  int index_;
  std::string name_;
  CudaQueue pool_queue_;
  cudaMemPool_t pool_ = nullptr;
  BlockCache unpooled_;
  BlockCache pinned_;
};

}  // namespace

std::unique_ptr<Device> open_gpu(int index, bool may_use_pools) {
  cudaError_t status = cudaSetDevice(index);
  if (status == cudaSuccess) status = probe_kernel_image();
  if (status != cudaSuccess) {
    (void)cudaGetLastError();
    throw InputError(
        "no usable GPU at cuda:{}: {}{}", index, cudaGetErrorString(status),
        status == cudaErrorNoKernelImageForDevice
            ? "; build again with this GPU present, or with its architecture in CUDAARCHS"
            : "");
  }
  return std::make_unique<CudaDevice>(index, may_use_pools);
}

bool build_lacks_cuda_for_gpu() { return false; }

int count_gpus() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess) return count;
  (void)cudaGetLastError();
  throw InputError("no usable GPU: {}", cudaGetErrorString(status));
}

}  // namespace shadekiln
