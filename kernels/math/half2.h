// Two halves in one register. A model written without branches on its inputs evaluates two pairs of
// directions at once with this scalar, and gives the same bits as with Half.
#pragma once

#include <type_traits>

#include "kernels/math/half.h"

namespace shadekiln {

/// The result of comparing two Half2: sixteen set bits for each lane in which it holds.
struct Mask2 {
  uint32_t bits;
  SK_HD friend Mask2 operator&&(Mask2 a, Mask2 b) { return {a.bits & b.bits}; }
};

class Half2 {
 public:
  Half2() = default;
  SK_HD Half2(Half first, Half second) : bits_(first.bits() | (uint32_t{second.bits()} << 16U)) {}
  template <class Number>
  SK_HD explicit Half2(Number both) : Half2(Half(both), Half(both)) {}

  [[nodiscard]] SK_HD Half first() const { return Half::from_bits(bits_ & 0xffffU); }
  [[nodiscard]] SK_HD Half second() const { return Half::from_bits(bits_ >> 16U); }

#ifdef __CUDA_ARCH__
  SK_HD __half2 native() const { return bit_cast<__half2>(bits_); }
  SK_HD static Half2 from(__half2 value) { return bit_cast<Half2>(value); }

  SK_HD friend Half2 operator+(Half2 a, Half2 b) {
    return from(__hadd2_rn(a.native(), b.native()));
  }
  SK_HD friend Half2 operator-(Half2 a, Half2 b) {
    return from(__hsub2_rn(a.native(), b.native()));
  }
  SK_HD friend Half2 operator*(Half2 a, Half2 b) {
    return from(__hmul2_rn(a.native(), b.native()));
  }
  SK_HD friend Mask2 operator<(Half2 a, Half2 b) { return {__hlt2_mask(a.native(), b.native())}; }
  SK_HD friend Half2 min(Half2 a, Half2 b) { return from(__hmin2(a.native(), b.native())); }
  SK_HD friend Half2 max(Half2 a, Half2 b) { return from(__hmax2(a.native(), b.native())); }
#else
  SK_HD friend Half2 operator+(Half2 a, Half2 b) {
    return {a.first() + b.first(), a.second() + b.second()};
  }
  SK_HD friend Half2 operator-(Half2 a, Half2 b) { return a + -b; }
  SK_HD friend Half2 operator*(Half2 a, Half2 b) {
    return {a.first() * b.first(), a.second() * b.second()};
  }
  SK_HD friend Mask2 operator<(Half2 a, Half2 b) {
    return {(a.first() < b.first() ? 0xffffU : 0U) | (a.second() < b.second() ? 0xffff0000U : 0U)};
  }
  SK_HD friend Half2 min(Half2 a, Half2 b) { return select(a < b, a, b); }
  SK_HD friend Half2 max(Half2 a, Half2 b) { return select(b < a, a, b); }
#endif

  SK_HD friend Half2 operator/(Half2 a, Half2 b) {
    return {a.first() / b.first(), a.second() / b.second()};
  }
  SK_HD friend Mask2 operator>(Half2 a, Half2 b) { return b < a; }
  SK_HD friend Half2 operator-(Half2 a) { return bit_cast<Half2>(a.bits_ ^ 0x80008000U); }
  SK_HD friend Half2 abs(Half2 a) { return bit_cast<Half2>(a.bits_ & 0x7fff7fffU); }
  SK_HD friend Half2 normalizing_power(Half2 a) {
    return bit_cast<Half2>(0x78007800U -
                           (min(max(a, Half2(0x1p-14)), Half2(0x1p14)).bits_ & 0x7c007c00U));
  }
  SK_HD friend Half2 select(Mask2 mask, Half2 yes, Half2 no) {
    return bit_cast<Half2>((yes.bits_ & mask.bits) | (no.bits_ & ~mask.bits));
  }

  template <class Function, class... Others>
  SK_HD Half2 map(const Function& function, Others... others) const {
    return {first().map(function, others.first()...), second().map(function, others.second()...)};
  }

 private:
  uint32_t bits_;
};

/// The fastest scalar with the precision of T.
template <class T>
using Packed = std::conditional_t<std::is_same_v<T, Half>, Half2, T>;

}  // namespace shadekiln

template <>
struct std::numeric_limits<shadekiln::Half2> : std::numeric_limits<shadekiln::Half> {};
