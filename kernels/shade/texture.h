// Texture filtering, in software so that the devices agree: trilinear, with several taps along a
// stretched footprint. Coordinates repeat.
#pragma once

#include "kernels/scene/texture_view.h"

namespace shadekiln {

/// Texture coordinates at a sample, and their change across its footprint.
struct Footprint {
  Vec2f uv;
  Vec2f along_x;
  Vec2f along_y;
};

SK_HD SK_NOINLINE inline Vec4f filter_bilinear(const TextureView& texture, int level, Vec2f uv) {
  const Vec2i size = texture.level_size(level);
  // clamp also disposes of the NaN that an infinite coordinate leaves.
  const float x = saturate(uv.x - floor(uv.x)) * static_cast<float>(size.x) - 0.5F;
  const float y = saturate(uv.y - floor(uv.y)) * static_cast<float>(size.y) - 0.5F;
  const Vec2i low(floor(x), floor(y));
  const Vec2f weight = Vec2f(x, y) - Vec2f(low);
  const int left = low.x < 0 ? size.x - 1 : low.x;
  const int right = low.x + 1 == size.x ? 0 : low.x + 1;
  const auto row = [&](int index) {
    return mix(texture.load(level, left, index), texture.load(level, right, index), weight.x);
  };
  return mix(row(low.y < 0 ? size.y - 1 : low.y), row(low.y + 1 == size.y ? 0 : low.y + 1),
             weight.y);
}

/// Here v runs down the image.
SK_HD inline Vec4f filter_texture(const TextureView& texture, const Footprint& footprint) {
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

  Vec4f sum(0);
  for (int tap = 0; tap < taps; ++tap) {
    const Vec2f uv = footprint.uv + step * (static_cast<float>(2 * tap + 1 - taps) * 0.5F);
    const Vec4f fine = filter_bilinear(texture, finer, uv);
    sum += blend > 0 ? mix(fine, filter_bilinear(texture, finer + 1, uv), blend) : fine;
  }
  return sum / static_cast<float>(taps);
}

}  // namespace shadekiln
