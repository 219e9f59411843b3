// IEEE binary16 arithmetic that gives the same bits on both devices.
//
// Every +, -, * and / rounds to nearest even, and none is ever fused. The elementary functions in
// scalar.h compute in f32 and round once.
#pragma once

#include <limits>

#include "kernels/exec/portable.h"

#ifdef __CUDACC__
#include <cuda_fp16.h>
#endif

namespace shadekiln {

class Half {
 public:
  Half() = default;
  SK_HD explicit Half(double value) : bits_(round_to_bits(value)) {}
  SK_HD explicit Half(int value) : Half(static_cast<double>(value)) {}

#ifdef __CUDA_ARCH__
  SK_HD explicit Half(float value) : Half(__float2half_rn(value)) {}
  SK_HD explicit Half(__half value) : bits_(__half_as_ushort(value)) {}
  SK_HD __half native() const { return __ushort_as_half(bits_); }
  SK_HD explicit operator float() const { return __half2float(native()); }

  SK_HD friend Half operator+(Half a, Half b) { return Half(__hadd_rn(a.native(), b.native())); }
  SK_HD friend Half operator-(Half a, Half b) { return Half(__hsub_rn(a.native(), b.native())); }
  SK_HD friend Half operator*(Half a, Half b) { return Half(__hmul_rn(a.native(), b.native())); }
  SK_HD friend Half operator/(Half a, Half b) { return Half(__hdiv(a.native(), b.native())); }
  SK_HD friend bool operator<(Half a, Half b) { return __hlt(a.native(), b.native()); }
  SK_HD friend Half min(Half a, Half b) { return Half(__hmin(a.native(), b.native())); }
  SK_HD friend Half max(Half a, Half b) { return Half(__hmax(a.native(), b.native())); }
#else
  SK_HD explicit Half(float value) : Half(static_cast<double>(value)) {}
  SK_HD explicit operator float() const {
    const uint32_t magnitude = bits_ & 0x7fffU;
    float value = bit_cast<float>((magnitude << 13U) + ((127U - 15U) << 23U));
    if (magnitude < 0x400U) value = static_cast<float>(magnitude) * 0x1p-24F;
    if (magnitude >= 0x7c00U) value = bit_cast<float>((magnitude << 13U) | 0x7f800000U);
    return (bits_ & 0x8000U) != 0 ? -value : value;
  }

  // f32 has more than twice the digits of f16, so rounding to it first changes no result.
  SK_HD friend Half operator+(Half a, Half b) { return Half(float(a) + float(b)); }
  SK_HD friend Half operator-(Half a, Half b) { return Half(float(a) - float(b)); }
  SK_HD friend Half operator*(Half a, Half b) { return Half(float(a) * float(b)); }
  SK_HD friend Half operator/(Half a, Half b) { return Half(float(a) / float(b)); }
  SK_HD friend bool operator<(Half a, Half b) { return float(a) < float(b); }
  SK_HD friend Half min(Half a, Half b) { return a < b ? a : b; }
  SK_HD friend Half max(Half a, Half b) { return b < a ? a : b; }
#endif

  SK_HD explicit operator double() const { return static_cast<float>(*this); }
  SK_HD friend bool operator>(Half a, Half b) { return b < a; }
  SK_HD friend Half operator-(Half a) { return from_bits(a.bits_ ^ 0x8000U); }
  SK_HD friend Half abs(Half a) { return from_bits(a.bits_ & 0x7fffU); }
  /// The power of two that brings a positive number to between 1 and 2, or as near as it can.
  SK_HD friend Half normalizing_power(Half a) {
    return from_bits(0x7800U - (min(max(a, Half(0x1p-14)), Half(0x1p14)).bits_ & 0x7c00U));
  }
  SK_HD Half& operator+=(Half other) { return *this = *this + other; }

  /// Applies an f32 function and rounds its result.
  template <class Function, class... Others>
  SK_HD Half map(const Function& function, Others... others) const {
    return Half(function(static_cast<float>(*this), static_cast<float>(others)...));
  }

  SK_HD static Half from_bits(uint16_t bits) { return bit_cast<Half>(bits); }
  [[nodiscard]] SK_HD uint16_t bits() const { return bits_; }

 private:
  // Written out because GCC has `_Float16` on x86 only from version 12, and because the compiler
  // can fold this for constants on both devices.
  SK_HD static uint16_t round_to_bits(double value) {
    const auto sign = static_cast<uint16_t>((bit_cast<uint64_t>(value) >> 48U) & 0x8000U);
    const uint64_t bits = bit_cast<uint64_t>(value) & ~(uint64_t{1} << 63U);
    const auto magnitude = bit_cast<double>(bits);
    // Doubles near 2^28 are spaced like subnormal halves, so this addition does the rounding.
    if (magnitude < 0x1p-14) return sign | (bit_cast<uint64_t>(magnitude + 0x1p28) & 0x7ffU);
    if (magnitude < 65520.0) {
      const uint64_t rounded = (bits + (uint64_t{1} << 41U) - 1 + ((bits >> 42U) & 1U)) >> 42U;
      return sign | static_cast<uint16_t>(rounded - ((1023U - 15U) << 10U));
    }
    return sign | (magnitude >= 65520.0 ? 0x7c00U : 0x7e00U);
  }

  uint16_t bits_;
};

}  // namespace shadekiln

/// glm's geometric functions ask for this.
template <>
struct std::numeric_limits<shadekiln::Half> {
  static constexpr bool is_iec559 = true;
};
