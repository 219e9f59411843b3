// Gathers many small arrays into one pinned block, so that they reach the device in one copy.
#pragma once

#include <cstring>

#include "host/device/buffer.h"
#include "kernels/exec/portable.h"

namespace shadekiln {

/// An array to fill on the host, and the address that it will have on the device.
template <class T>
struct Staged {
  T* host;
  const T* device;
};

class Staging {
 public:
  /// The room that an array takes.
  template <class T>
  static size_t bytes_for(size_t count) {
    return divide_rounding_up(count * sizeof(T), kAlignment) * kAlignment;
  }

  /// Starts afresh with room for `bytes`. The device must be done with the last block.
  void begin(Device& device, size_t bytes) {
    host_.reserve(device, bytes, Memory::kHost);
    device_.reserve(device, bytes);
    used_ = 0;
  }

  template <class T>
  Staged<T> add(size_t count) {
    const size_t start = std::exchange(used_, used_ + bytes_for<T>(count));
    if (used_ > host_.size()) throw std::logic_error("more was staged than was announced");
    return {reinterpret_cast<T*>(host_.data() + start),
            reinterpret_cast<const T*>(device_.data() + start)};
  }

  template <class T>
  const T* add(const std::vector<T>& values) {
    const Staged<T> staged = add<T>(values.size());
    std::uninitialized_copy(values.begin(), values.end(), staged.host);
    return staged.device;
  }

  void upload(Queue& queue) { queue.copy(device_.data(), host_.data(), used_); }

 private:
  static constexpr size_t kAlignment = 16;

  Buffer<std::byte> host_;
  Buffer<std::byte> device_;
  size_t used_ = 0;
};

}  // namespace shadekiln
