// Low-discrepancy samples: the first two dimensions of Sobol's sequence, with hashed Owen
// scrambling. Each further pair of dimensions takes the same points in another order (Burley 2020,
// "Practical Hash-based Owen Scrambling").
#pragma once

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

/// One sample of one pixel. The first 2ⁿ indices are stratified in every pair that it gives.
class Sampler {
 public:
  Sampler() = default;
  SK_HD Sampler(uint32_t key, uint32_t index) : key_(key), reversed_index_(reverse_bits(index)) {}

  SK_HD float next_1d() { return coordinate(shuffled_index()); }

  SK_HD Vec2f next_2d() {
    const uint32_t index = shuffled_index();
    // The second dimension's generator is Pascal's triangle modulo 2.
    uint32_t digits = index;
    digits ^= (digits >> 1U) & 0x55555555U;
    digits ^= (digits >> 2U) & 0x33333333U;
    digits ^= (digits >> 4U) & 0x0f0f0f0fU;
    digits ^= (digits >> 8U) & 0x00ff00ffU;
    digits ^= digits >> 16U;
    const float x = coordinate(index);
    return {x, coordinate(digits)};
  }

  SK_HD void skip_2d() { key_ += 3 * kKeyStep; }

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
