// Pixels to the bytes of an image file. Rows run from the top, and channels are interleaved.
#pragma once

#include <string>
#include <string_view>

#include "kernels/math/vector.h"

namespace shadekiln {

template <class Channel>
struct ImageView {
  const Channel* data;
  Vec2i size;
  int channels;

  [[nodiscard]] size_t count() const { return static_cast<size_t>(size.x) * size.y * channels; }
};

std::string encode_png(const ImageView<uint8_t>& image);
std::string encode_png(const ImageView<uint16_t>& image);
std::string encode_jpg(const ImageView<uint8_t>& image);
std::string encode_hdr(const ImageView<float>& image);
/// 32-bit floats, losslessly compressed: R, G and B, or Y for a single channel.
std::string encode_exr(const ImageView<float>& image);

}  // namespace shadekiln
