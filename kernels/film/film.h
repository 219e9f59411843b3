// From a pixel's samples to the values that its images store.
#pragma once

#include "kernels/film/tone_map.h"
#include "kernels/texture/texture_view.h"

namespace shadekiln {

/// A running total over a pixel's samples.
struct alignas(16) PixelSum {
  Rgbf radiance;
  float covered;  ///< How many samples saw something.
};

/// A finished pixel, in every form that a job can ask for.
struct DevelopedPixel {
  Texel<uint16_t> rgba16;
  Texel<uint8_t> rgba8;
  Rgbf radiance;
};

struct Film {
  Rgbf background;
  bool transparent;
  ToneMap tone_curve = ToneMap::kNone;
  float gain = 1;  ///< The exposure, as a factor

  [[nodiscard]] SK_HD DevelopedPixel develop(const PixelSum& sum, float samples) const {
    const Rgbf total =
        sum.radiance + where(sum.covered < samples, background * (samples - sum.covered));
    // Straight alpha: the colour is the mean of the covered samples alone, so edges do not darken.
    const float opaque = transparent ? sum.covered : samples;
    const Vec4f color =
        opaque > 0
            ? Vec4f(linear_to_srgb(tone_map(tone_curve, total * (gain / opaque))), opaque / samples)
            : Vec4f(0);
    return {{Vec4<uint16_t>(color * 65535.0F + 0.5F)},
            {Vec4<uint8_t>(color * 255.0F + 0.5F)},
            finite(total / samples)};
  }
};

/// A batch's colour images; null ones are not wanted.
struct ColorImages {
  Texel<uint8_t>* rgba8;
  Texel<uint16_t>* rgba16;
  Rgbf* radiance;

  SK_HD void store(size_t index, const DevelopedPixel& pixel) const {
    if (rgba8 != nullptr) rgba8[index] = pixel.rgba8;
    if (rgba16 != nullptr) rgba16[index] = pixel.rgba16;
    if (radiance != nullptr) radiance[index] = pixel.radiance;
  }
};

}  // namespace shadekiln
