// Where a texture is read, and with what weights.
#pragma once

#include "kernels/texture/texture_view.h"

namespace shadekiln {

/// Texture coordinates at a sample, and their change across its footprint.
struct Footprint {
  Vec2f uv;
  Vec2f along_x{0};
  Vec2f along_y{0};
};

enum class TextureFilter : uint8_t {
  kAnisotropic,  ///< Two levels, with up to eight taps of each: for what the camera sees
  kBilinear,     ///< One tap of the coarsest level whose texels are no larger than the footprint
};

/// Unlike glm's mix, it is exact between equal values: an opaque texture stays opaque.
template <class Value>
SK_HD inline Value between(const Value& a, const Value& b, float weight) {
  return a + (b - a) * weight;
}

/// The two texels around a coordinate, along one axis.
struct TexelPair {
  int first;
  int second;
  float weight;  ///< Of the second

  SK_HD static TexelPair around(float coordinate, int size, TextureEdge edge, bool nearest) {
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
            nearest ? floor(weight + 0.5F) : weight};
  }
};

/// The four texels around a point, by their positions in a level.
struct TexelQuad {
  uint32_t corners[2][2];
  Vec2f weights;

  SK_HD static TexelQuad around(const Vec2f& uv, const Vec2i& size, TextureSampler sampler) {
    const Vec2f position = uv * Vec2f(size) - 0.5F;
    const Vec2f last = size - 1;
    // Nearly all points are so far from the edges that the sampler has nothing to say.
    if (!sampler.nearest && min(position.x, position.y) >= 0 && position.x < last.x &&
        position.y < last.y) {
      const Vec2i low = position;
      const uint32_t top = low.y * size.x + low.x;
      const uint32_t bottom = top + size.x;
      return {{{top, top + 1}, {bottom, bottom + 1}}, position - Vec2f(low)};
    }
    const TexelPair x = TexelPair::around(uv.x, size.x, sampler.across, sampler.nearest);
    const TexelPair y = TexelPair::around(uv.y, size.y, sampler.down, sampler.nearest);
    const Vec2<uint32_t> rows = Vec2i(y.first, y.second) * size.x;
    return {{{rows.x + x.first, rows.x + x.second}, {rows.y + x.first, rows.y + x.second}},
            {x.weight, y.weight}};
  }

  /// `read(row, column)` gives a corner's value, plus `bias`.
  template <class Read, class Value>
  [[nodiscard]] SK_HD Value blend(const Read& read, const Value& bias) const {
    const auto row = [&](int y) {
      const Value first = read(y, 0);
      return (first - bias) + (read(y, 1) - first) * weights.x;
    };
    return between(row(0), row(1), weights.y);
  }
};

/// Taps of one level, `step` apart and centred on `uv`.
struct LevelTaps {
  uint32_t first_texel;
  Vec2i size;
  TextureSampler sampler;
  Vec2f uv;
  Vec2f step;
  float count;

  /// Of `value_at(quad)`.
  template <class ValueAt>
  [[nodiscard]] SK_HD auto mean(const ValueAt& value_at) const {
    decltype(value_at(TexelQuad{})) so_far(0);
    SK_NO_UNROLL
    for (float tap = 1; tap <= count; ++tap) {  // NOLINT(bugprone-float-loop-counter): it is whole.
      const TexelQuad quad = TexelQuad::around(uv + step * (tap - (count + 1) / 2), size, sampler);
      so_far = between(so_far, value_at(quad), reciprocal(tap));
    }
    return so_far;
  }
};

/// Moves a coordinate that repeats into the image, where most taps need no wrapping.
SK_HD inline Vec2f in_first_repeat(Vec2f uv, TextureSampler sampler) {
  if (sampler.across == TextureEdge::kRepeat) uv.x -= floor(uv.x);
  if (sampler.down == TextureEdge::kRepeat) uv.y -= floor(uv.y);
  return uv;
}

/// Blends `value_of(level_taps)` for the levels that suit a footprint. Here v runs down the image.
template <TextureFilter Filter, class ValueOf>
  requires(Filter == TextureFilter::kBilinear)
SK_HD inline auto blend_levels(const TextureView& texture, TextureSampler sampler,
                               const Footprint& footprint, const ValueOf& value_of) {
  const float texels =
      abs(footprint.along_x.x * footprint.along_y.y - footprint.along_x.y * footprint.along_y.x) *
      static_cast<float>(texture.size.x * texture.size.y);
  const int exponent = static_cast<int>(bit_cast<uint32_t>(max(texels, 1.0F)) >> 23U) - 127;
  const int level = min(exponent / 2, texture.level_count - 1);
  sampler.nearest = sampler.nearest && level == 0;
  return value_of(LevelTaps{texture.first_texel[level], texture.level_size(level), sampler,
                            in_first_repeat(footprint.uv, sampler), Vec2f(0), 1});
}

template <TextureFilter Filter, class ValueOf>
  requires(Filter == TextureFilter::kAnisotropic)
SK_HD inline auto blend_levels(const TextureView& texture, TextureSampler sampler,
                               const Footprint& footprint, const ValueOf& value_of) {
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
  const float taps = std::ceil(stretch - 0.01F);
  const Vec2f step =
      taps > 1 ? axis * ((1 - reciprocal(stretch)) * reciprocal(taps - 1)) : Vec2f(0);
  const Vec2f uv = in_first_repeat(footprint.uv, sampler);

  decltype(value_of(LevelTaps{})) result(0);
  SK_NO_UNROLL
  for (int i = finer; i <= finer + (blend > 0 ? 1 : 0); ++i) {
    sampler.nearest = sampler.nearest && i == 0;
    const LevelTaps level_taps{
        texture.first_texel[i], texture.level_size(i), sampler, uv, step, taps};
    result = between(result, value_of(level_taps), i == finer ? 1 : blend);
  }
  return result;
}

}  // namespace shadekiln
