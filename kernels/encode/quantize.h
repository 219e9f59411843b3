// From a label's values to the integers that its PNG file holds.
#pragma once

#include <cmath>

#include "kernels/encode/quantity.h"
#include "kernels/exec/executor.h"
#include "kernels/math/srgb.h"

namespace shadekiln {

/// The finest power of ten at which 16 bits hold a length.
SK_HD inline double finest_scale(double farthest) {
  const double step = farthest / UINT16_MAX;
  double power = 1;
  if (step > 1) {
    while (power < step) power *= 10;
    return power;
  }
  while (step > 0 && 1 / (10 * power) >= step) power *= 10;
  return 1 / power;
}

/// One image of a label, as BatchSlot lays it out.
struct LabelImage {
  const void* values;
  Quantity quantity;
  float largest;  ///< 255 or 65535
  double scale;   ///< Of a length

  [[nodiscard]] SK_HD uint16_t integer_at(size_t index) const {
    if (quantity == Quantity::kId) return static_cast<const uint32_t*>(values)[index];
    if (quantity == Quantity::kFlag) return static_cast<const uint8_t*>(values)[index] * 255;
    const auto* floats = static_cast<const float*>(values);
    float value = floats[index];
    // 0 must keep meaning that nothing was hit. The caller refuses a length that does not fit.
    if (quantity == Quantity::kLength)
      return value > 0
                 ? static_cast<uint16_t>(clamp<double>(std::round(value / scale), 1, UINT16_MAX))
                 : 0;
    if (quantity == Quantity::kColor) value = linear_to_srgb(value);
    if (quantity == Quantity::kDirection) {
      // Black where nothing is hit: no unit vector gives black.
      const float* n = floats + index / 3 * 3;
      value = n[0] == 0 && n[1] == 0 && n[2] == 0 ? 0 : value * 0.5F + 0.5F;
    }
    return static_cast<uint16_t>(std::round(saturate(value) * largest));
  }
};

/// All in device memory.
struct LabelBatch {
  LabelImage first;  ///< A length's scale of 0 gives each image its finest.
  uint32_t count;
  size_t values_per_image;
  void* integers;      ///< Of 8 bits or 16, by `first.largest`
  uint64_t* farthest;  ///< Zeros. For lengths, each image's largest goes here as an f32's bits.
};

void quantize(const Executor& executor, const LabelBatch& batch);

}  // namespace shadekiln
