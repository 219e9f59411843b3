// Texture filtering, in software so that the devices agree.
#pragma once

#include <glm/mat4x3.hpp>

#include "kernels/exec/memory.h"
#include "kernels/texture/taps.h"

namespace shadekiln {

/// A byte that is put under this float's exponent needs no conversion.
inline constexpr float kByteBias = 0x1p23F;

/// One byte of a word, in place of the lowest byte of `rest`.
SK_HD inline uint32_t byte_of(uint32_t word, uint32_t i, uint32_t rest = 0) {
#ifdef __CUDA_ARCH__
  return __byte_perm(rest, word, 0x3214 + i);  // nvcc would shift and mask.
#else
  return rest | (word >> 8 * i & 0xffU);
#endif
}

SK_HD inline float biased_byte(uint32_t word, uint32_t i) {
  return bit_cast<float>(byte_of(word, i, bit_cast<uint32_t>(float{kByteBias})));
}

/// Four texels of 8 bits, read but not yet decoded.
struct WordQuad {
  uint32_t words[2][2];

  SK_HD static WordQuad at(const void* texels, uint32_t first_texel, const TexelQuad& quad) {
    const auto word = [&](int y, int x) {
      return load(static_cast<const uint32_t*>(texels) + (first_texel + quad.corners[y][x]));
    };
    return {{{word(0, 0), word(0, 1)}, {word(1, 0), word(1, 1)}}};
  }

  /// From 0 to 255.
  [[nodiscard]] SK_HD float bytes(const TexelQuad& quad, uint32_t channel) const {
    return quad.blend([&](int y, int x) { return biased_byte(words[y][x], channel); },
                      float{kByteBias});
  }

  /// Linear; `color_scale` brings it to the range from 0 to 1.
  [[nodiscard]] SK_HD Rgbf color(const TexelQuad& quad, bool srgb) const {
    if (!srgb) return {bytes(quad, 0), bytes(quad, 1), bytes(quad, 2)};
    const auto decoded = [&](uint32_t channel) {
      return quad.blend(
          [&](int y, int x) { return srgb_byte_to_linear(byte_of(words[y][x], channel)); }, 0.0F);
    };
    return {decoded(0), decoded(1), decoded(2)};
  }

  SK_HD static float color_scale(bool srgb) { return srgb ? 1 : 1 / 255.0F; }
};

SK_HD inline Vec4f filter_level(const TextureView& texture, const LevelTaps& taps) {
  if (texture.type != TexelType::kUint8) {
    return taps.mean([&](const TexelQuad& quad) {
      return quad.blend(
          [&](int y, int x) { return texture.load(taps.first_texel + quad.corners[y][x]); },
          Vec4f(0));
    });
  }
  const bool srgb = texture.srgb;
  const Vec4f mean = taps.mean([&](const TexelQuad& quad) {
    const WordQuad words = WordQuad::at(texture.texels, taps.first_texel, quad);
    return Vec4f(words.color(quad, srgb), words.bytes(quad, 3));
  });
  return mean * Vec4f(Rgbf(WordQuad::color_scale(srgb)), 1 / 255.0F);
}

template <TextureFilter Filter>
SK_FLATTEN SK_HD SK_NOINLINE Vec4f filter_texture(const TextureView* texture,
                                                  TextureSampler sampler, Footprint footprint) {
  return blend_levels<Filter>(*texture, sampler, footprint,
                              [&](const LevelTaps& taps) { return filter_level(*texture, taps); });
}

/// One channel of the finest level, which is all that an alpha test needs.
SK_HD inline float filter_channel(const TextureView& texture, TextureSampler sampler,
                                  const Vec2f& uv, int channel) {
  if (texture.type != TexelType::kUint8 || (texture.srgb && channel < 3))
    return channel_of(filter_texture<TextureFilter::kBilinear>(&texture, sampler, {uv}), channel);
  const TexelQuad quad = TexelQuad::around(in_first_repeat(uv, sampler), texture.size, sampler);
  return WordQuad::at(texture.texels, 0, quad).bytes(quad, channel) * (1 / 255.0F);
}

/// A column for each texture of a set.
using SetColors = glm::mat<TextureSet::kMost, 3, float>;

/// As `filter_texture` for each of a set, which `member` is one of. The taps are placed once, and
/// the reads of all the textures are under way together.
template <TextureFilter Filter>
SK_HD inline SetColors filter_set(const TextureSet* source, const TextureView* member,
                                  TextureSampler sampler, Footprint footprint) {
  const TextureSet set = load(source);
  return blend_levels<Filter>(*member, sampler, footprint, [&](const LevelTaps& taps) {
    SetColors mean = taps.mean([&](const TexelQuad& quad) {
      WordQuad words[TextureSet::kMost];
      SK_UNROLL
      for (int i = 0; i < TextureSet::kMost; ++i)
        words[i] = WordQuad::at(set.texels[i], taps.first_texel, quad);
      SetColors colors(0);
      SK_UNROLL
      for (int i = 0; i < TextureSet::kMost; ++i) {
        if (i < TextureSet::kFewest || i < set.count) colors[i] = words[i].color(quad, set.srgb[i]);
      }
      return colors;
    });
    SK_UNROLL
    for (int i = 0; i < TextureSet::kMost; ++i) mean[i] *= WordQuad::color_scale(set.srgb[i]);
    return mean;
  });
}

}  // namespace shadekiln
