// An array that a Device allocated. The device must outlive it.
#pragma once

#include <vector>

#include "host/device/device.h"

namespace shadekiln {

template <class T>
class Buffer {
 public:
  Buffer() = default;

  /// Uninitialised.
  Buffer(Device& device, size_t size, Memory memory = Memory::kDevice)
      : data_(size == 0 ? nullptr : static_cast<T*>(device.allocate(size * sizeof(T), memory)),
              {&device, size, memory}) {}

  /// Queues a copy of `values` to the device.
  Buffer(Device& device, Queue& queue, const std::vector<T>& values)
      : Buffer(device, values.size()) {
    if (!values.empty()) queue.copy(data(), values.data(), bytes());
  }

  /// Makes room for `wanted` elements, dropping the contents if it must grow.
  T* reserve(Device& device, size_t wanted, Memory memory = Memory::kDevice) {
    if (wanted > size()) {
      if (data_) device.wait();
      data_.reset();
      *this = Buffer(device, wanted, memory);
    }
    return data();
  }

  /// Waits for the queue.
  [[nodiscard]] std::vector<T> download(Queue& queue) const {
    std::vector<T> values(size());
    if (!values.empty()) queue.copy(values.data(), data(), bytes());
    queue.wait();
    return values;
  }

  /// Null if it is empty.
  [[nodiscard]] T* data() const { return data_.get(); }
  [[nodiscard]] size_t size() const { return data_ ? data_.get_deleter().size : 0; }
  [[nodiscard]] size_t bytes() const { return size() * sizeof(T); }

 private:
  struct Release {
    Device* device;
    size_t size;
    Memory memory;
    void operator()(T* data) const { device->release(data, size * sizeof(T), memory); }
  };

  std::unique_ptr<T, Release> data_;
};

}  // namespace shadekiln
