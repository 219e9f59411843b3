// Counter-based random numbers: the same key gives the same number on any device, in any order.
#pragma once

#include "kernels/math/vector.h"

namespace shadekiln {

/// A bijection that spreads every input bit over the output (Wellons's lowbias32 constants).
SK_HD inline uint32_t hash(uint32_t x) {
  x = (x ^ (x >> 16U)) * 0x7feb352dU;
  x = (x ^ (x >> 15U)) * 0x846ca68bU;
  return x ^ (x >> 16U);
}

SK_HD inline uint32_t hash(uint32_t key, uint32_t counter) {
  return hash(key + hash(counter + 0x9e3779b9U));
}

/// The top 24 bits as a number in [0, 1).
SK_HD inline float to_unit_interval(uint32_t bits) {
  return static_cast<float>(bits >> 8U) * 0x1p-24F;
}

/// Plain random numbers, for loops too long to gain from stratifying.
struct RandomStream {
  uint32_t key;
  uint32_t counter;

  SK_HD float next() { return to_unit_interval(hash(key, counter++)); }
};

SK_HD inline uint32_t reverse_bits(uint32_t x) {
#ifdef __CUDA_ARCH__
  return __brev(x);
#else
  x = ((x >> 1U) & 0x55555555U) | ((x & 0x55555555U) << 1U);
  x = ((x >> 2U) & 0x33333333U) | ((x & 0x33333333U) << 2U);
  x = ((x >> 4U) & 0x0f0f0f0fU) | ((x & 0x0f0f0f0fU) << 4U);
  return __builtin_bswap32(x);
#endif
}

}  // namespace shadekiln
