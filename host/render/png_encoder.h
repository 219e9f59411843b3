// Runs the PNG kernels, and brings their files to the host.
#pragma once

#include <string_view>

#include "host/device/buffer.h"
#include "kernels/encode/png.h"

namespace shadekiln {

/// Keeps its memory from one batch to the next.
class PngEncoder {
 public:
  /// Makes room for `count` images, in `scratch` too, which encoders on one queue may share. Throws
  /// OutOfMemory.
  void reserve(Device& device, const PngFormat& format, uint32_t count, Buffer<std::byte>& scratch);
  /// Queues the work. `pixels` are on the device.
  void encode(Queue& queue, const void* pixels, const Buffer<std::byte>& scratch);
  /// Once that is done, queues the copy of the files. Only then is their size known.
  void download(Device& device, Queue& queue);

  /// Once that is done.
  [[nodiscard]] std::string_view file(size_t image) const;

 private:
  PngFormat format_{};
  uint32_t count_ = 0;
  Buffer<std::byte> files_;
  Buffer<PngExtent> extents_;
  Buffer<char> host_files_;
  Buffer<PngExtent> host_extents_;
};

}  // namespace shadekiln
