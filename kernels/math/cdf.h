// Drawing from a table of probabilities.
#pragma once

#include "kernels/math/scalar.h"

namespace shadekiln {

inline constexpr float kBelowOne = 1 - 0x1p-24F;

struct CdfSample {
  uint32_t index;
  float remainder;  ///< Uniform in [0, 1) again
};

/// `cdf[i]` is the probability of the entries up to and including i, and the last is 1.
SK_HD inline CdfSample sample_cdf(const float* cdf, uint32_t count, float u) {
  uint32_t low = 0;
  for (uint32_t high = count - 1; low < high;) {
    const uint32_t middle = (low + high) / 2;
    if (cdf[middle] > u) high = middle;
    else low = middle + 1;
  }
  const float before = low == 0 ? 0 : cdf[low - 1];
  return {low, min((u - before) / (cdf[low] - before), kBelowOne)};
}

SK_HD inline float probability_of(const float* cdf, uint32_t index) {
  return cdf[index] - (index == 0 ? 0 : cdf[index - 1]);
}

}  // namespace shadekiln
