// Texture filtering, in software so that the devices agree: trilinear, with several taps along a
// stretched footprint.
#pragma once

#include "kernels/exec/memory.h"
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

template <class Value>
struct TexelQuad {
  Value corners[2][2];
  Vec2f weights;

  /// `decode` gives a texel's linear value.
  template <class Decode>
  [[nodiscard]] SK_HD Vec4f blend(const Decode& decode) const {
    const auto row = [&](int y) {
      return mix(decode(corners[y][0]), decode(corners[y][1]), weights.x);
    };
    return mix(row(0), row(1), weights.y);
  }
};

/// Taps of one level, `step` apart and centred on `uv`.
struct LevelTaps {
  Vec2i size;
  TextureSampler sampler;
  Vec2f uv;
  Vec2f step;
  int count;

  /// `read(x, y)` gives a texel, and `blend(quad)` a tap's value.
  template <class Read, class Blend>
  [[nodiscard]] SK_HD Vec4f mean(const Read& read, const Blend& blend) const {
    const auto sum_with = [&](TextureSampler rule) {
      Vec4f sum(0);
      SK_NO_UNROLL
      for (int tap = 0; tap < count; ++tap) {
        const Vec2f at = uv + step * (static_cast<float>(2 * tap + 1 - count) * 0.5F);
        const TexelPair x = TexelPair::around(at.x, size.x, rule.across, rule.blocky);
        const TexelPair y = TexelPair::around(at.y, size.y, rule.down, rule.blocky);
        sum += blend(
            TexelQuad<decltype(read(0, 0))>{{{read(x.first, y.first), read(x.second, y.first)},
                                             {read(x.first, y.second), read(x.second, y.second)}},
                                            {x.weight, y.weight}});
      }
      return sum;
    };
    // The usual sampler gets a loop with no choices left in it.
    const bool usual = sampler.across == TextureEdge::kRepeat &&
                       sampler.down == TextureEdge::kRepeat && !sampler.blocky;
    return (usual ? sum_with({}) : sum_with(sampler)) / static_cast<float>(count);
  }
};

SK_HD inline Vec4f as_floats(uint32_t texel) {
#ifdef __CUDA_ARCH__
  // One instruction picks out a byte, where nvcc would shift and mask.
  const auto byte = [&](uint32_t i) {
    return static_cast<float>(__byte_perm(texel, 0, 0x4440 + i));
  };
  return {byte(0), byte(1), byte(2), byte(3)};
#else
  return bit_cast<Texel<uint8_t> >(texel).rgba;
#endif
}

SK_HD inline Vec4f filter_level(const TextureView& texture, int level, const LevelTaps& taps) {
  if (texture.type != TexelType::kUint8) {
    return taps.mean([&](int x, int y) { return texture.load(level, x, y); },
                     [](const TexelQuad<Vec4f>& quad) {
                       return quad.blend([](const Vec4f& value) { return value; });
                     });
  }
  const auto* words = static_cast<const uint32_t*>(texture.texels) + texture.first_texel[level];
  const auto read = [&](int x, int y) {
    return load(words + static_cast<uint32_t>(y * taps.size.x + x));
  };
  if (!texture.srgb)
    return taps.mean(read, [](const TexelQuad<uint32_t>& quad) {
      return quad.blend([](uint32_t word) { return as_floats(word); });
    }) * (1 / 255.0F);
  return taps.mean(read, [](const TexelQuad<uint32_t>& quad) {
    const auto decode = [](uint32_t word) {
      const Vec4f encoded = as_floats(word) * (1 / 255.0F);
      return Vec4f(srgb_to_linear(Rgbf(encoded)), encoded.w);
    };
    // Many textures are mostly flat, and those of emission mostly black.
    const auto& [top, bottom] = quad.corners;
    return top[0] == top[1] && top[0] == bottom[0] && top[0] == bottom[1] ? decode(top[0])
                                                                          : quad.blend(decode);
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
  for (int i = finer; i <= finer + (blend > 0 ? 1 : 0); ++i) {
    sampler.blocky = sampler.blocky && i == 0;
    result =
        mix(result,
            filter_level(texture, i, {texture.level_size(i), sampler, footprint.uv, step, taps}),
            i == finer ? 1 : blend);
  }
  return result;
}

}  // namespace shadekiln
