// Texture filtering, in software so that the devices agree: trilinear, with several taps along a
// stretched footprint.
#pragma once

#include "kernels/scene/texture_view.h"

namespace shadekiln {

/// Texture coordinates at a sample, and their change across its footprint.
struct Footprint {
  Vec2f uv;
  Vec2f along_x;
  Vec2f along_y;
};

/// The two texels around a coordinate, along one axis.
struct TexelPair {
  int first;
  int second;
  float weight;  ///< Of the second

  SK_HD static TexelPair around(float coordinate, int size, TextureEdge edge, bool blocky) {
    if (edge == TextureEdge::kRepeat) coordinate -= floor(coordinate);
    if (edge == TextureEdge::kMirror)
      coordinate = 1 - abs(coordinate - 2 * floor(coordinate / 2) - 1);
    // saturate also disposes of the NaN that an infinite coordinate leaves.
    const float position = saturate(coordinate) * static_cast<float>(size) - 0.5F;
    const int low = static_cast<int>(floor(position));
    const bool repeats = edge == TextureEdge::kRepeat;
    const float weight = position - static_cast<float>(low);
    return {low >= 0  ? low
            : repeats ? size - 1
                      : 0,
            low + 1 < size ? low + 1
            : repeats      ? 0
                           : size - 1,
            blocky ? floor(weight + 0.5F) : weight};
  }
};

/// The mean of `taps` bilinear reads of one level, `step` apart and centred on `uv`.
/// `read(x, y)` gives a texel.
template <class Read>
SK_HD inline Vec4f filter_level(const Vec2i& size, TextureSampler sampler, const Vec2f& uv,
                                const Vec2f& step, int taps, const Read& read) {
  Vec4f sum(0);
  SK_NO_UNROLL
  for (int tap = 0; tap < taps; ++tap) {
    const Vec2f at = uv + step * (static_cast<float>(2 * tap + 1 - taps) * 0.5F);
    const TexelPair x = TexelPair::around(at.x, size.x, sampler.across, sampler.blocky);
    const TexelPair y = TexelPair::around(at.y, size.y, sampler.down, sampler.blocky);
    const auto row = [&](int index) {
      return mix(read(x.first, index), read(x.second, index), x.weight);
    };
    sum += mix(row(y.first), row(y.second), y.weight);
  }
  return sum / static_cast<float>(taps);
}

SK_HD inline Vec4f as_floats(Texel<uint8_t> texel) {
#ifdef __CUDA_ARCH__
  // One instruction picks out a byte, where nvcc would shift and mask.
  const auto byte = [&](uint32_t i) {
    return static_cast<float>(__byte_perm(bit_cast<uint32_t>(texel), 0, 0x4440 + i));
  };
  return {byte(0), byte(1), byte(2), byte(3)};
#else
  return texel.rgba;
#endif
}

/// Most textures have 8 bits, so those get loops with no choices left in them.
SK_HD inline Vec4f filter_level(const TextureView& texture, int level, TextureSampler sampler,
                                const Vec2f& uv, const Vec2f& step, int taps) {
  const Vec2i size = texture.level_size(level);
  sampler.blocky = sampler.blocky && level == 0;
  const auto filter = [&](const auto& read) {
    return filter_level(size, sampler, uv, step, taps, read);
  };
  if (texture.type != TexelType::kUint8)
    return filter([&](int x, int y) { return texture.load(level, x, y); });
  const auto* texels =
      static_cast<const Texel<uint8_t>*>(texture.texels) + texture.first_texel[level];
  const auto bytes = [&](int x, int y) {
    return as_floats(load(texels + static_cast<uint32_t>(y * size.x + x)));
  };
  if (!texture.srgb) return filter(bytes) * (1 / 255.0F);
  return filter([&](int x, int y) {
    const Vec4f encoded = bytes(x, y) * (1 / 255.0F);
    return Vec4f(srgb_to_linear(Rgbf(encoded)), encoded.w);
  });
}

/// Here v runs down the image.
SK_HD SK_NOINLINE inline Vec4f filter_texture(const TextureView* source, TextureSampler sampler,
                                              Footprint footprint) {
  const TextureView& texture = *source;
  constexpr float kMaxTaps = 8;
  const float texels_x = length(footprint.along_x * Vec2f(texture.size));
  const float texels_y = length(footprint.along_y * Vec2f(texture.size));
  const float major = max(texels_x, texels_y);
  const Vec2f axis = texels_x > texels_y ? footprint.along_x : footprint.along_y;
  const float width = max(max(min(texels_x, texels_y), major / kMaxTaps), 1.0F);

  const float level = min(std::log2(width), static_cast<float>(texture.level_count - 1));
  const int finer = static_cast<int>(level);
  const float blend = level - static_cast<float>(finer);
  // The taps spread out from the centre as the footprint stretches, so that no seam shows where
  // their number changes.
  const float stretch = clamp(major / width, 1.0F, kMaxTaps);
  const int taps = static_cast<int>(std::ceil(stretch - 0.01F));
  const Vec2f step =
      taps > 1 ? axis * ((1 - 1 / stretch) / static_cast<float>(taps - 1)) : Vec2f(0);

  Vec4f result(0);
  SK_NO_UNROLL
  for (int i = 0; i < (blend > 0 ? 2 : 1); ++i)
    result = mix(result, filter_level(texture, finer + i, sampler, footprint.uv, step, taps),
                 i == 0 ? 1 : blend);
  return result;
}

}  // namespace shadekiln
