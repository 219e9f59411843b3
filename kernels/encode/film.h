// From a pixel's samples to the values that its images store.
#pragma once

#include "kernels/scene/texture_view.h"

namespace shadekiln {

/// A running total over a pixel's samples.
struct alignas(16) PixelSum {
  Rgbf radiance;
  float covered;  ///< How many samples saw something.
};

/// A batch's colour images; null ones are not wanted.
struct Film {
  Texel<uint8_t>* rgba8;
  Texel<uint16_t>* rgba16;
  Rgbf* radiance;
  Rgbf background;
  bool transparent;
  int sample_count;

  SK_HD void develop(size_t pixel, const PixelSum& sum) const {
    const auto samples = static_cast<float>(sample_count);
    const Rgbf total = sum.radiance + background * (samples - sum.covered);
    if (radiance != nullptr) radiance[pixel] = finite(total / samples);

    // Straight alpha: the colour is the mean of the covered samples alone, so edges do not darken.
    const float opaque = transparent ? sum.covered : samples;
    Vec4f color(0);
    if (opaque > 0) {
      color = {linear_to_srgb(sample_count == 1 ? total : total / opaque),
               sample_count == 1 ? opaque : opaque / samples};
    }
    if (rgba8 != nullptr) rgba8[pixel] = {Vec4<uint8_t>(color * 255.0F + 0.5F)};
    if (rgba16 != nullptr) rgba16[pixel] = {Vec4<uint16_t>(color * 65535.0F + 0.5F)};
  }
};

}  // namespace shadekiln
