// A device whose memory is lent to other code, which may queue work on it that we cannot see.
#pragma once

#include <array>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "host/device/buffer.h"

namespace shadekiln {

enum class ScalarType : uint8_t { kUint8, kUint16, kUint32, kFloat16, kFloat32, kFloat64 };

constexpr size_t bytes_of(ScalarType type) {
  return std::array<size_t, 6>{1, 2, 4, 2, 4, 8}[static_cast<size_t>(type)];
}

/// Packed, in a device's memory. It is valid while any copy of it lives, and keeps its device open.
struct Array {
  std::shared_ptr<char> data;
  std::vector<size_t> shape;
  ScalarType type;
  Device* device;

  [[nodiscard]] size_t bytes() const;
  /// Copies it to the host, once the device has done all that was queued on it.
  void download(void* destination) const;
};

class SharedDevice : public std::enable_shared_from_this<SharedDevice> {
 public:
  /// Make it with `share`.
  explicit SharedDevice(std::unique_ptr<Device> device);
  SharedDevice(const SharedDevice&) = delete;
  SharedDevice& operator=(const SharedDevice&) = delete;
  ~SharedDevice();

  [[nodiscard]] Device& get() const { return *device_; }

  /// Once the array has gone, its memory is not used again until every stream of the device has
  /// done what was queued by then. Letting go of it does not wait for that.
  Array lend(Buffer<char> memory, std::vector<size_t> shape, ScalarType type);
  /// Waits until, of the memory that is in that state now, no more than this much is.
  void wait_for_returns(size_t most_bytes);

  /// While any of these lives, all freed memory is kept for use again. Otherwise most goes back to
  /// the system, for the other code to have.
  class Pooling {
   public:
    explicit Pooling(SharedDevice& device) : device_(device) { device_.count_poolings(1); }
    Pooling(const Pooling&) = delete;
    Pooling& operator=(const Pooling&) = delete;
    ~Pooling() { device_.count_poolings(-1); }

   private:
    SharedDevice& device_;
  };

 private:
  class Loan;
  void count_poolings(int change);
  void free_returns();

  std::unique_ptr<Device> device_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Buffer<char>> returned_;
  uint64_t bytes_returned_ = 0;
  uint64_t bytes_freed_ = 0;
  int poolings_ = 0;
  bool closing_ = false;
  std::jthread thread_;  // Last, so that it ends first.
};

std::shared_ptr<SharedDevice> share(std::unique_ptr<Device> device);

}  // namespace shadekiln
