// Morton order: a curve through space that keeps most neighbours together.
#pragma once

#include "kernels/math/vector.h"

namespace shadekiln {

/// Puts two zero bits after each of the low 21 bits.
SK_HD inline uint64_t spread_bits(uint64_t x) {
  x = (x | (x << 32U)) & 0x001f00000000ffffU;
  x = (x | (x << 16U)) & 0x001f0000ff0000ffU;
  x = (x | (x << 8U)) & 0x100f00f00f00f00fU;
  x = (x | (x << 4U)) & 0x10c30c30c30c30c3U;
  return (x | (x << 2U)) & 0x1249249249249249U;
}

/// For a point in the unit cube.
SK_HD inline uint64_t morton_code(const Vec3f& p) {
  const auto cell = [](float x) {
    return spread_bits(static_cast<uint32_t>(saturate(x) * (0x1p21F - 1)));
  };
  return (cell(p.x) << 2U) | (cell(p.y) << 1U) | cell(p.z);
}

}  // namespace shadekiln
