// The sRGB transfer function (IEC 61966-2-1).
#pragma once

#include "kernels/math/quick_exponent.h"
#include "kernels/math/vector.h"

namespace shadekiln {

/// For a positive base. The GPU's three-instruction form is good to 1e-6 over a colour's range.
SK_HD inline float color_power(float base, float exponent) {
#ifdef __CUDA_ARCH__
  return quick_exp2(quick_log2(base) * exponent);
#else
  return std::pow(base, exponent);
#endif
}

SK_HD inline float srgb_to_linear(float encoded) {
  return encoded <= 0.04045F ? encoded * (1 / 12.92F)
                             : color_power((encoded + 0.055F) * (1 / 1.055F), 2.4F);
}

/// The same for 8 bits, from a table.
SK_HD inline float srgb_byte_to_linear(uint32_t byte) {
  struct Values {
    float linear[256];
  };
  static constexpr Values kTable = [] {
    Values table{};
    for (int i = 0; i < 256; ++i) {
      // x^2.4 is x² times its fifth root. Newton's method finds that, since pow is not constexpr.
      const double encoded = i / 255.0;
      const double squared = (encoded + 0.055) * (encoded + 0.055) / (1.055 * 1.055);
      double root = 1;
      for (int step = 0; step < 16; ++step)
        root = (4 * root + squared / (root * root * root * root)) / 5;
      table.linear[i] = static_cast<float>(encoded <= 0.04045 ? encoded / 12.92 : squared * root);
    }
    return table;
  }();
  return kTable.linear[byte];
}

/// Clamps to [0, 1] first.
SK_HD inline float linear_to_srgb(float linear) {
  const float x = saturate(linear);
  return x <= 0.0031308F ? x * 12.92F : 1.055F * color_power(x, 1 / 2.4F) - 0.055F;
}

SK_HD inline Rgbf srgb_to_linear(const Rgbf& c) {
  return {srgb_to_linear(c.x), srgb_to_linear(c.y), srgb_to_linear(c.z)};
}

SK_HD inline Rgbf linear_to_srgb(const Rgbf& c) {
  return {linear_to_srgb(c.x), linear_to_srgb(c.y), linear_to_srgb(c.z)};
}

}  // namespace shadekiln
