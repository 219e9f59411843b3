// A mip-mapped RGBA texture, kept at the bit depth of its file.
#pragma once

#include "kernels/math/srgb.h"

namespace shadekiln {

enum class TexelType : uint8_t { kUint8, kUint16, kFloat };

SK_HD constexpr size_t bytes_per_texel(TexelType type) {
  return size_t{4} << static_cast<unsigned>(type);
}

/// Enough for 32768 texels a side.
inline constexpr int kMaxMipLevels = 16;

template <class Channel>
struct alignas(4 * sizeof(Channel)) Texel {
  Vec4<Channel> rgba;
};

/// Selects, where an index would put the vector in a GPU's local memory.
SK_HD inline float channel_of(const Vec4f& texel, int channel) {
  return channel == 0 ? texel.x : channel == 1 ? texel.y : channel == 2 ? texel.z : texel.w;
}

/// What lies beyond a texture's edge.
enum class TextureEdge : uint8_t { kRepeat, kClamp, kMirror };

struct TextureSampler {
  TextureEdge across = TextureEdge::kRepeat;
  TextureEdge down = TextureEdge::kRepeat;
  bool nearest = false;  ///< Magnified texels are not interpolated.
};

struct TextureView {
  void* texels;  ///< All levels, each with row 0 at the top.
  uint32_t first_texel[kMaxMipLevels];
  Vec2i size;
  int level_count;
  TexelType type;
  bool srgb;

  [[nodiscard]] SK_HD Vec2i level_size(int level) const {
    return {max(size.x >> level, 1), max(size.y >> level, 1)};
  }

  /// Linear, whatever the encoding.
  [[nodiscard]] SK_HD Vec4f load(int level, int x, int y) const { return load(index(level, x, y)); }

  /// By its position among those of all levels.
  [[nodiscard]] SK_HD Vec4f load(size_t i) const {
    Vec4f value;
    if (type == TexelType::kUint8) {
      const Vec4<uint8_t> bytes = Texel<uint8_t>(at<uint8_t>(i)).rgba;
      value = Vec4f(bytes) * (1 / 255.0F);
      if (!srgb) return value;
      return {srgb_byte_to_linear(bytes.x), srgb_byte_to_linear(bytes.y),
              srgb_byte_to_linear(bytes.z), value.w};
    }
    if (type == TexelType::kUint16)
      value = Vec4f(Texel<uint16_t>(at<uint16_t>(i)).rgba) * (1 / 65535.0F);
    else value = Texel<float>(at<float>(i)).rgba;
    return srgb ? Vec4f(srgb_to_linear(Rgbf(value)), value.w) : value;
  }

  SK_HD void store(int level, int x, int y, const Vec4f& linear) const {
    const size_t i = index(level, x, y);
    if (type == TexelType::kUint8 && srgb) {
      at<uint8_t>(i) = {{linear_to_srgb_byte(linear.x), linear_to_srgb_byte(linear.y),
                         linear_to_srgb_byte(linear.z), linear.w * 255 + 0.5F}};
      return;
    }
    const Vec4f value = srgb ? Vec4f(linear_to_srgb(Rgbf(linear)), linear.w) : linear;
    if (type == TexelType::kUint8) at<uint8_t>(i) = {Vec4<uint8_t>(value * 255.0F + 0.5F)};
    else if (type == TexelType::kUint16)
      at<uint16_t>(i) = {Vec4<uint16_t>(value * 65535.0F + 0.5F)};
    else at<float>(i) = {value};
  }

 private:
  [[nodiscard]] SK_HD size_t index(int level, int x, int y) const {
    return first_texel[level] + static_cast<size_t>(y) * level_size(level).x + x;
  }

  template <class Channel>
  [[nodiscard]] SK_HD Texel<Channel>& at(size_t i) const {
    return static_cast<Texel<Channel>*>(texels)[i];
  }
};

/// Textures of 8 bits and one size, whose colours are read at the same place. An asset's maps
/// usually are.
struct alignas(16) TextureSet {
  static constexpr int kFewest = 2;
  static constexpr int kMost = 4;

  const void* texels[kMost];  ///< The spare ones can be read too: that is cheaper than a branch.
  bool srgb[kMost];
  int count;  ///< 0 where there is no set
};

}  // namespace shadekiln
