#include <cstdio>

#include "host/base/error.h"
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
  CudaEvent() { SK_CUDA(cudaEventCreate(&event_)); }
  CudaEvent(const CudaEvent&) = delete;
  CudaEvent& operator=(const CudaEvent&) = delete;
  ~CudaEvent() { report(cudaEventDestroy(event_), "cudaEventDestroy"); }
  [[nodiscard]] cudaEvent_t get() const { return event_; }

 private:
  cudaEvent_t event_ = nullptr;
};

class CudaQueue final : public Queue {
 public:
  explicit CudaQueue(int device) : device_(device) {
    SK_CUDA(cudaSetDevice(device_));
    SK_CUDA(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
  }
  CudaQueue(const CudaQueue&) = delete;
  CudaQueue& operator=(const CudaQueue&) = delete;
  ~CudaQueue() override {
    report(cudaStreamSynchronize(stream_), "cudaStreamSynchronize");
    report(cudaStreamDestroy(stream_), "cudaStreamDestroy");
  }

  Executor executor() override { return {.on_gpu = true, .stream = stream()}; }

  void copy(void* to, const void* from, size_t bytes) override {
    SK_CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()));
  }

  void clear(void* device_memory, size_t bytes) override {
    SK_CUDA(cudaMemsetAsync(device_memory, 0, bytes, stream()));
  }

  void wait() override { SK_CUDA(cudaStreamSynchronize(stream())); }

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
};

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(int index) : index_(index) {
    cudaDeviceProp properties{};
    SK_CUDA(cudaGetDeviceProperties(&properties, index));
    name_ = properties.name;
  }

  [[nodiscard]] bool is_gpu() const override { return true; }
  [[nodiscard]] std::string id() const override { return fmt::format("cuda:{}", index_); }
  [[nodiscard]] std::string name() const override { return name_; }
  std::unique_ptr<Queue> make_queue() override { return std::make_unique<CudaQueue>(index_); }

 private:
  void* try_allocate(size_t bytes, Memory memory) override {
    SK_CUDA(cudaSetDevice(index_));
    void* data = nullptr;
    const cudaError_t allocation =
        memory == Memory::kDevice ? cudaMalloc(&data, bytes) : cudaMallocHost(&data, bytes);
    if (allocation == cudaErrorMemoryAllocation) {
      (void)cudaGetLastError();  // Or the next launch would report it.
      return nullptr;
    }
    SK_CUDA(allocation);
    return data;
  }

  void deallocate(void* data, Memory memory) noexcept override {
    report(cudaSetDevice(index_), "cudaSetDevice");
    report(memory == Memory::kDevice ? cudaFree(data) : cudaFreeHost(data), "cudaFree");
  }

  int index_;
  std::string name_;
};

}  // namespace

std::unique_ptr<Device> open_gpu(int index) {
  cudaError_t status = cudaSetDevice(index);
  if (status == cudaSuccess) status = probe_kernel_image();
  if (status != cudaSuccess) {
    (void)cudaGetLastError();
    throw InputError("no usable GPU at cuda:{}: {}", index, cudaGetErrorString(status));
  }
  return std::make_unique<CudaDevice>(index);
}

}  // namespace shadekiln
