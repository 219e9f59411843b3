// The bytes that a PNG file compresses: each row's filter type, then how its bytes differ from a
// prediction.
#pragma once

#include "kernels/encode/png.h"

namespace shadekiln {

class FilteredImage {
 public:
  SK_HD FilteredImage(const PngFormat& format, const uint8_t* pixels)
      : format_(format), pixels_(pixels) {}

  /// Under 2³², since an image has at most 2²⁸ pixels.
  SK_HD static uint32_t length(const PngFormat& format) {
    return (format.row_bytes() + 1) * format.size.y;
  }

  /// The four bytes from a position on, with zeros past the end.
  [[nodiscard]] SK_HD uint32_t word_at(uint32_t position) const {
    const uint32_t stride = format_.row_bytes() + 1;
    uint32_t row = position / stride;
    uint32_t column = position % stride;
    uint32_t word = 0;
    SK_UNROLL
    for (uint32_t i = 0; i < 4; ++i) {
      if (row >= static_cast<uint32_t>(format_.size.y)) break;
      word |= (column == 0 ? kPaeth : residual(row, column - 1)) << 8 * i;
      if (++column == stride) {
        column = 0;
        ++row;
      }
    }
    return word;
  }

 private:
  static constexpr uint32_t kPaeth = 4;

  /// The PNG specification, section 9.4. Its 16-bit values have their high byte first.
  [[nodiscard]] SK_HD uint32_t residual(uint32_t row, uint32_t column) const {
    const uint8_t* here =
        pixels_ + (row * format_.row_bytes() + (column ^ (format_.channel_bytes - 1)));
    const bool has_left = column >= format_.pixel_bytes();
    const int left = has_left ? *(here - format_.pixel_bytes()) : 0;
    const int above = row > 0 ? *(here - format_.row_bytes()) : 0;
    const int corner =
        has_left && row > 0 ? *(here - format_.row_bytes() - format_.pixel_bytes()) : 0;
    const int from_left = abs(above - corner);
    const int from_above = abs(left - corner);
    const int from_corner = abs(left + above - 2 * corner);
    const int predicted = from_left <= min(from_above, from_corner) ? left
                          : from_above <= from_corner               ? above
                                                                    : corner;
    return static_cast<uint8_t>(*here - predicted);
  }

  PngFormat format_;
  const uint8_t* pixels_;
};

}  // namespace shadekiln
