// Image files, decoded to RGBA at their own bit depth.
#pragma once

#include <filesystem>
#include <memory_resource>
#include <string>

#include "host/base/error.h"
#include "kernels/texture/texture_view.h"

namespace shadekiln {

inline constexpr int kMaxTextureSide = 16384;

struct Image {
  Vec2i size;
  TexelType type;
  std::pmr::string bytes;  ///< Row 0 is the top. In an asset worker they are in its TexelArena.

  /// As stored: integers are scaled to [0, 1], and nothing is decoded from sRGB.
  [[nodiscard]] Vec4f at(int x, int y) const;
};

/// An image holds a NaN or an infinity.
class NotFinite : public InputError {
 public:
  using InputError::InputError;
};

/// PNG, JPEG, WebP, BMP, TGA, Radiance HDR or OpenEXR. Every texel is finite. Throws InputError.
Image read_image(const std::filesystem::path& file);
/// Throws InputError for a side past the limit.
void check_image_size(const std::filesystem::path& file, int64_t width, int64_t height);
/// Throws InputError unless it is one that could have been read.
void check_image(const std::filesystem::path& name, const Image& image);
/// `file` is only for messages.
Image decode_image(const std::filesystem::path& file, const std::string& bytes);

}  // namespace shadekiln
