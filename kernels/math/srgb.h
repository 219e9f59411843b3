// The sRGB transfer function (IEC 61966-2-1).
#pragma once

#include <array>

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

/// The same for 8 bits. The CPU looks it up by the float's exponent and its first 10 digits, which
/// is within a sixteenth of a step.
SK_HD inline uint8_t linear_to_srgb_byte(float linear) {
  const auto exactly = [](float value) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is never negative.
    return static_cast<uint8_t>(linear_to_srgb(value) * 255 + 0.5F);
  };
#ifdef __CUDA_ARCH__
  return exactly(linear);
#else
  constexpr uint32_t kFirst = (127 - 13) << 10;  // Anything below 2⁻¹³ is 0.
  constexpr uint32_t kCount = (13 << 10) + 1;
  static const auto kTable = [&] {
    std::array<uint8_t, kCount> table{};
    for (uint32_t i = 0; i < kCount; ++i)
      table[i] = exactly(bit_cast<float>((kFirst + i) << 13U | 1U << 12U));
    return table;
  }();
  return kTable[(bit_cast<uint32_t>(clamp(linear, 0x1p-13F, 1.0F)) >> 13U) - kFirst];
#endif
}

SK_HD inline Rgbf srgb_to_linear(const Rgbf& c) {
  return {srgb_to_linear(c.x), srgb_to_linear(c.y), srgb_to_linear(c.z)};
}

SK_HD inline Rgbf linear_to_srgb(const Rgbf& c) {
  return {linear_to_srgb(c.x), linear_to_srgb(c.y), linear_to_srgb(c.z)};
}

}  // namespace shadekiln
