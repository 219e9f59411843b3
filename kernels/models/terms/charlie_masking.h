// Estevez and Kulla's fit of the Charlie distribution's masking term: Λ = exp(L(μ)), with
// L(x) = a / (1 + b x^c) + d x + e.
//
// L reaches 20, where one of its ULPs is 16 to 32 of Λ's. So its large terms are carried as a
// rounded value and the remainder that rounding left.
#pragma once

#include <cmath>

#include "kernels/math/quick_exponent.h"
#include "kernels/math/scalar.h"

namespace shadekiln {

template <std::floating_point T>
class CharlieMasking {
 public:
  SK_HD explicit CharlieMasking(T alpha) {
    const T roughness = alpha * (T(2) - alpha);
    a_ = between(25.3245 * kLog2E, 21.5473 * kLog2E, roughness);
    b_ = between(3.32435, 3.82987, roughness);
    c_ = between(0.16801, 0.19823, roughness);
    d_ = between(-1.27393 * kLog2E, -1.97760 * kLog2E, roughness).rounded;
    e_ = between(kShift - 4.85967 * kLog2E, kShift - 4.32054 * kLog2E, roughness).rounded;
    at_half_ = log2_of_fit(T(0.5));
  }

  [[nodiscard]] SK_HD T lambda(T mu) const {
    const Sum near = log2_of_fit(min(mu, T(1) - mu));
    const Sum far{T(2) * at_half_.rounded - near.rounded, T(2) * at_half_.rest - near.rest};
    const Sum exponent = mu < T(0.5) ? near : far;
    return quick_exp2(exponent.rounded) * quick_exp2(exponent.rest);
  }

 private:
  static constexpr double kLog2E = 1.4426950408889634;
  /// Near -e, in powers of two. Taking it from the first term is exact, and leaves the rest small.
  static constexpr double kShift = 7;

  struct Sum {
    T rounded;
    T rest;
  };

  SK_HD static Sum between(double smooth, double rough, T roughness) {
    const T first(smooth);
    const T change = std::fma(T(rough - smooth), roughness, T(smooth - first));
    const T rounded = first + change;
    return {rounded, change - (rounded - first)};
  }

  /// For x from 0 to 1/2.
  [[nodiscard]] SK_HD Sum log2_of_fit(T x) const {
    // b x^c = scale (1 + growth), where the scale is b times a power of two.
    int exponent = 0;
    const T fraction = std::frexp(nonzero(x), &exponent);
    const auto octaves = static_cast<T>(exponent);
    const T whole = std::rint(c_.rounded * octaves);
    const T part = std::fma(c_.rounded, octaves, -whole) +
                   std::fma(c_.rest, octaves, c_.rounded * quick_log2(fraction));
    const T growth = small_expm1(std::fma(part, T(1 / kLog2E), b_.rest * reciprocal(b_.rounded)));
    const T scale = b_.rounded * quick_exp2(whole);

    const T base = T(1) + scale;
    const T divisor = std::fma(scale, growth, base);
    const T divisor_rest = std::fma(scale, growth, base - divisor) + (scale - (base - T(1)));
    const T inverse = reciprocal(divisor);
    // The explicit step keeps a compiler from fusing this product into the subtraction below.
    const T quotient = std::fma(a_.rounded, inverse, T(0));
    const T remainder =
        std::fma(-quotient, divisor, a_.rounded) + std::fma(-quotient, divisor_rest, a_.rest);
    return {quotient - T(kShift), std::fma(remainder, inverse, std::fma(d_, x, e_))};
  }

  /// For |x| up to 1/2, where eight terms of the series are within 10⁻⁸.
  SK_HD static T small_expm1(T x) {
    if constexpr (std::same_as<T, double>) {
      return std::expm1(x);
    } else {
      const T high = T(1.0 / 120) + x * (T(1.0 / 720) + x * (T(1.0 / 5040) + x * T(1.0 / 40320)));
      return x + square(x) * (T(0.5) + x * (T(1.0 / 6) + x * (T(1.0 / 24) + x * high)));
    }
  }

  Sum a_;
  Sum b_;
  Sum c_;
  T d_;
  T e_;
  Sum at_half_;
};

}  // namespace shadekiln
