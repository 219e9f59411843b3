// The bundle of rays that one ray stands for, which decides the mip level that it reads
// (Akenine-Möller et al. 2019, "Texture Level of Detail Strategies for Real-Time Ray Tracing").
#pragma once

#include "kernels/math/packing.h"

namespace shadekiln {

struct RayCone {
  BFloat16 width;   ///< At the ray's origin, in the world
  BFloat16 spread;  ///< Its growth per unit of distance

  SK_HD static RayCone of(float width, float spread) {
    return {BFloat16::of(width), BFloat16::of(spread)};
  }

  [[nodiscard]] SK_HD float width_at(float distance) const {
    return width.value() + spread.value() * distance;
  }
  [[nodiscard]] SK_HD RayCone advanced(float distance) const {
    return {BFloat16::of(width_at(distance)), spread};
  }

  /// For one of a pixel's `samples` rays, drawn with that density. It is a quarter as wide as its
  /// share of the directions, so its blur stays below the noise at any number of samples.
  [[nodiscard]] SK_HD RayCone scattered(float pdf, float samples) const {
    return {width,
            BFloat16::of(max(spread.value(), 0.25F * inverse_sqrt(max(pdf * samples, 1.0F))))};
  }
};

}  // namespace shadekiln
