// Encodes a batch of images as PNG files, on the device that holds them.
#pragma once

#include "kernels/exec/executor.h"
#include "kernels/math/vector.h"

namespace shadekiln {

struct PngFormat {
  Vec2i size;
  int channels;       ///< 1 to 4
  int channel_bytes;  ///< 1, or 2 in the machine's own order

  [[nodiscard]] SK_HD uint32_t pixel_bytes() const { return channels * channel_bytes; }
  [[nodiscard]] SK_HD uint32_t row_bytes() const { return size.x * pixel_bytes(); }
  [[nodiscard]] SK_HD size_t image_bytes() const { return size_t{row_bytes()} * size.y; }
};

/// Where a file lies among a batch's.
struct PngExtent {
  uint64_t offset;
  uint64_t size;
};

/// All in device memory.
struct PngBatch {
  PngFormat format;
  uint32_t count;
  const uint8_t* pixels;
  std::byte* scratch;  ///< `count` times png_scratch_bytes
  std::byte*
      files;  ///< `count` times png_file_bound. They fill it from its start, in no set order.
  PngExtent* extents;
};

size_t png_scratch_bytes(const PngFormat& format);
size_t png_file_bound(const PngFormat& format);

/// `files` must hold zeros. The same pixels give the same file on every device.
void encode_pngs(const Executor& executor, const PngBatch& batch);

}  // namespace shadekiln
