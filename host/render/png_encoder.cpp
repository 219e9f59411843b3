#include "host/render/png_encoder.h"

#include <span>

#include "host/base/error.h"

namespace shadekiln {

void PngEncoder::reserve(Device& device, const PngFormat& format, uint32_t count,
                         Buffer<std::byte>& scratch) {
  format_ = format;
  count_ = count;
  scratch.reserve(device, count * png_scratch_bytes(format));
  files_.reserve(device, count * png_file_bound(format));
  extents_.reserve(device, count);
  host_extents_.reserve(device, count, Memory::kHost);
}

void PngEncoder::encode(Queue& queue, const void* pixels, const Buffer<std::byte>& scratch) {
  queue.clear(files_.data(), count_ * png_file_bound(format_));
  encode_pngs(queue.executor(), {format_, count_, static_cast<const uint8_t*>(pixels),
                                 scratch.data(), files_.data(), extents_.data()});
  queue.copy(host_extents_.data(), extents_.data(), count_ * sizeof(PngExtent));
}

void PngEncoder::download(Device& device, Queue& queue) {
  size_t bytes = 0;
  for (const PngExtent& extent : std::span(host_extents_.data(), count_)) {
    if (extent.size > INT32_MAX)
      throw InputError("an image is still over 2 GiB as a PNG file; add --png host");
    bytes = std::max(bytes, extent.offset + extent.size);
  }
  // The old block goes first, because growing one would wait for every queue.
  if (bytes > host_files_.size()) {
    host_files_ = {};
    host_files_.reserve(device, bytes, Memory::kHost);
  }
  queue.copy(host_files_.data(), files_.data(), bytes);
}

std::string_view PngEncoder::file(size_t image) const {
  const PngExtent& extent = host_extents_.data()[image];
  return {host_files_.data() + extent.offset, extent.size};
}

}  // namespace shadekiln
