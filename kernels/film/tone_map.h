// From scene light to display light, both linear with sRGB's primaries.
#pragma once

#include "kernels/math/srgb.h"

namespace shadekiln {

enum class ToneMap : uint8_t { kNone, kNeutral, kAces, kAgx };

/// Khronos PBR Neutral: colours up to 0.76 only lose the 4% that a dielectric's surface adds.
SK_HD inline Rgbf tone_map_neutral(Rgbf color) {
  constexpr float kKnee = 0.76F;
  const float darkest = -max_component(-color);
  color -= darkest < 0.08F ? darkest - 6.25F * darkest * darkest : 0.04F;
  const float peak = max_component(color);
  if (peak < kKnee) return color;
  const float compressed = 1 - square(1 - kKnee) / (peak + 1 - 2 * kKnee);
  return mix(Rgbf(compressed), color * (compressed / peak), 1 / (0.15F * (peak - compressed) + 1));
}

/// Stephen Hill's fit of the ACES 1 rendering and sRGB output transforms.
SK_HD inline Rgbf tone_map_aces(const Rgbf& color) {
  const Rgbf x = color * glm::mat3(0.59719F, 0.35458F, 0.04823F, 0.07600F, 0.90834F, 0.01566F,
                                   0.02840F, 0.13383F, 0.83777F);
  const Rgbf curved =
      (x * (x + 0.0245786F) - 0.000090537F) / (x * (0.983729F * x + 0.4329510F) + 0.238081F);
  return curved * glm::mat3(1.60475F, -0.53108F, -0.07367F, -0.10208F, 1.10813F, -0.00605F,
                            -0.00327F, -0.07276F, 1.07602F);
}

/// Troy Sobotka's AgX, with Benjamin Wrensch's polynomial for its contrast curve.
SK_HD inline Rgbf tone_map_agx(const Rgbf& color) {
  const auto curve = [](float value) {
    const float x = saturate((std::log2(max(value, 1e-10F)) + 12.47393F) / 16.5F);
    return (((((15.5F * x - 40.14F) * x + 31.96F) * x - 6.868F) * x + 0.4298F) * x + 0.1191F) * x -
           0.00232F;
  };
  const auto to_linear = [](float value) { return color_power(max(value, 1e-10F), 2.2F); };
  const Rgbf inset = glm::mat3(0.8424791F, 0.0423282F, 0.0423757F, 0.0784336F, 0.8784686F,
                               0.0784336F, 0.0792237F, 0.0791661F, 0.8791430F) *
                     color;
  const Rgbf shown = glm::mat3(1.1968790F, -0.0528969F, -0.0529716F, -0.0980209F, 1.1519031F,
                               -0.0980435F, -0.0990297F, -0.0989612F, 1.1510737F) *
                     Rgbf(curve(inset.x), curve(inset.y), curve(inset.z));
  return {to_linear(shown.x), to_linear(shown.y), to_linear(shown.z)};
}

SK_HD inline Rgbf tone_map(ToneMap map, const Rgbf& color) {
  if (map == ToneMap::kNone) return color;
  // Every curve is white long before this, and its square still fits.
  const Rgbf bounded = glm::min(color, 1e12F);
  return map == ToneMap::kNeutral ? tone_map_neutral(bounded)
         : map == ToneMap::kAces  ? tone_map_aces(bounded)
                                  : tone_map_agx(bounded);
}

}  // namespace shadekiln
