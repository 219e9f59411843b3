// Low-discrepancy samples: Sobol's sequence, with hashed Owen scrambling (Burley 2020, "Practical
// Hash-based Owen Scrambling").
#pragma once

#include <array>

#include "kernels/math/random.h"

namespace shadekiln {

/// Flips each bit by a hash of the bits below it (Laine and Karras 2011, with Vegdahl's constants).
SK_HD inline uint32_t scramble_upwards(uint32_t x, uint32_t seed) {
  x ^= x * 0x3d20adeaU;
  x += seed;
  x *= (seed >> 16U) | 1U;
  x ^= x * 0x05526c56U;
  return x ^ (x * 0x53a22864U);
}

/// The second dimension's digits, the most significant in the lowest bit. Its generator is Pascal's
/// triangle modulo 2.
SK_HD inline uint32_t pascal_digits(uint32_t index) {
  index ^= (index >> 1U) & 0x55555555U;
  index ^= (index >> 2U) & 0x33333333U;
  index ^= (index >> 4U) & 0x0f0f0f0fU;
  index ^= (index >> 8U) & 0x00ff00ffU;
  return index ^ (index >> 16U);
}

inline constexpr int kSobolDimensions = 17;
/// The bits of an index that `sobol_digits` takes. Blocks of so many points are scrambled apart.
inline constexpr int kSobolIndexBits = 10;

/// Direction numbers m₁, m₂, … of a dimension.
constexpr std::array<uint32_t, kSobolIndexBits> sobol_directions(int dimension) {
  // From the second dimension on: a primitive polynomial, and the first direction numbers (Joe and
  // Kuo 2008, "Constructing Sobol Sequences with Better Two-Dimensional Projections").
  constexpr uint32_t kSeeds[kSobolDimensions - 1][7] = {{3, 1},
                                                        {7, 1, 3},
                                                        {11, 1, 3, 1},
                                                        {13, 1, 1, 1},
                                                        {19, 1, 1, 3, 3},
                                                        {25, 1, 3, 5, 13},
                                                        {37, 1, 1, 5, 5, 17},
                                                        {41, 1, 1, 5, 5, 5},
                                                        {47, 1, 1, 7, 11, 19},
                                                        {55, 1, 1, 5, 1, 1},
                                                        {59, 1, 1, 1, 3, 11},
                                                        {61, 1, 3, 5, 5, 31},
                                                        {67, 1, 3, 3, 9, 7, 49},
                                                        {91, 1, 1, 1, 15, 21, 21},
                                                        {97, 1, 3, 1, 13, 27, 49},
                                                        {103, 1, 1, 1, 15, 7, 5}};
  std::array<uint32_t, kSobolIndexBits> m{};
  m.fill(1);
  if (dimension == 0) return m;
  const uint32_t* seed = kSeeds[dimension - 1];
  int degree = 0;
  while (seed[0] >> (degree + 1) != 0) ++degree;
  for (int k = 0; k < kSobolIndexBits; ++k) {
    m[k] = k < degree ? seed[1 + k] : m[k - degree];
    for (int i = 1; k >= degree && i <= degree; ++i)
      m[k] ^= (seed[0] >> (degree - i) & 1U) * (m[k - i] << i);
  }
  return m;
}

/// An aggregate: given a constructor, nvcc 13.0 silently fills a static one with zeros on the
/// device.
struct SobolTables {
  static constexpr int kHalf = kSobolIndexBits / 2;
  uint16_t digits[kSobolDimensions][2][1 << kHalf];  ///< For each half of an index
};

constexpr SobolTables make_sobol_tables() {
  constexpr int kHalf = SobolTables::kHalf;
  SobolTables tables{};
  for (int d = 0; d < kSobolDimensions; ++d) {
    const auto m = sobol_directions(d);
    for (int k = 0; k < kSobolIndexBits; ++k) {
      uint32_t reversed = 0;
      for (int bit = 0; bit <= k; ++bit) reversed |= (m[k] >> (k - bit) & 1U) << bit;
      for (uint32_t half = 0; half < 1 << kHalf; ++half)
        tables.digits[d][k / kHalf][half] ^= (half >> k % kHalf & 1U) * reversed;
    }
  }
  return tables;
}

/// The digits of any dimension, the most significant in the lowest bit.
SK_HD inline uint32_t sobol_digits(int dimension, uint32_t index) {
  static constexpr SobolTables kTables = make_sobol_tables();
  constexpr uint32_t kMask = (1U << SobolTables::kHalf) - 1;
  return kTables.digits[dimension][0][index & kMask] ^
         kTables.digits[dimension][1][index >> SobolTables::kHalf & kMask];
}

/// One sample of one pixel, whose dimensions are stratified together.
class SobolPoint {
 public:
  SK_HD SobolPoint(uint32_t key, uint32_t index)
      : index_(reverse_bits(scramble_upwards(reverse_bits(index), hash(key)))),
        key_(key + (index_ >> kSobolIndexBits) * 0x632be5abU) {}

  SK_HD float operator[](int dimension) const {
    return to_unit_interval(reverse_bits(scramble_upwards(
        sobol_digits(dimension, index_), hash(key_ + (dimension + 1) * 0x9e3779b9U))));
  }

 private:
  uint32_t index_;
  uint32_t key_;
};

/// One sample of one pixel, for any number of pairs: each takes the first two dimensions in another
/// order. The first 2ⁿ indices are stratified in every pair that it gives.
class Sampler {
 public:
  Sampler() = default;
  SK_HD Sampler(uint32_t key, uint32_t index) : key_(key), reversed_index_(reverse_bits(index)) {}

  SK_HD float next_1d() { return coordinate(shuffled_index()); }

  SK_HD Vec2f next_2d() {
    const uint32_t index = shuffled_index();
    const float x = coordinate(index);
    return {x, coordinate(pascal_digits(index))};
  }

  /// The same sample's numbers for another purpose.
  [[nodiscard]] SK_HD Sampler branch(uint32_t purpose) const {
    Sampler other = *this;
    other.key_ += purpose * 0x632be5abU;
    return other;
  }

 private:
  static constexpr uint32_t kKeyStep = 0x9e3779b9U;

  SK_HD uint32_t next_seed() { return hash(key_ += kKeyStep); }
  SK_HD uint32_t shuffled_index() {
    return reverse_bits(scramble_upwards(reversed_index_, next_seed()));
  }
  /// `digits` has the most significant one in its lowest bit.
  SK_HD float coordinate(uint32_t digits) {
    return to_unit_interval(reverse_bits(scramble_upwards(digits, next_seed())));
  }

  uint32_t key_;
  uint32_t reversed_index_;
};

}  // namespace shadekiln
