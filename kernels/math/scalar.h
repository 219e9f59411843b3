// One spelling of each scalar function for double, float and the half types.
#pragma once

#include <cfloat>
#include <cmath>
#include <concepts>
#include <type_traits>

#include "kernels/math/half.h"
#include "kernels/math/half2.h"
#include "kernels/math/precision.h"

namespace shadekiln {

inline constexpr double kPi = 3.141592653589793;
inline constexpr double kInvPi = 1 / kPi;
inline constexpr float kPiF = static_cast<float>(kPi);

/// Calls `function` with a value of the precision's scalar type.
template <class Function>
decltype(auto) with_scalar(Precision precision, const Function& function) {
  if (precision == Precision::kF64) return function(double{});
  if (precision == Precision::kF32) return function(float{});
  return function(Half{});
}

/// The largest finite value. Every scalar type of ours has the range of a half.
template <class T>
SK_HD inline T largest() {
  if constexpr (std::same_as<T, double>) return DBL_MAX;
  else if constexpr (std::same_as<T, float>) return FLT_MAX;
  else return T(65504.0);
}

/// The smallest positive value, subnormals included.
template <class T>
SK_HD inline T smallest() {
  if constexpr (std::same_as<T, double>) return 0x1p-1074;
  else if constexpr (std::same_as<T, float>) return 0x1p-149F;
  else return T(0x1p-24);
}

template <class T>
SK_HD inline T select(bool condition, T yes, T no) {
  return condition ? yes : no;
}

/// min and max return `b` where `a` is NaN.
template <class T>
  requires std::is_arithmetic_v<T>
SK_HD inline T min(T a, T b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::floating_point<T>) return std::fmin(a, b);
#endif
  return a < b ? a : b;
}

template <class T>
  requires std::is_arithmetic_v<T>
SK_HD inline T max(T a, T b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::floating_point<T>) return std::fmax(a, b);
#endif
  return a > b ? a : b;
}

template <class T>
  requires std::is_arithmetic_v<T>
SK_HD inline T abs(T x) {
  return std::abs(x);
}

/// Applies a function of built-in floating-point values. A half goes through f32 and is rounded
/// once.
template <class Function, class T, class... Others>
SK_HD inline T apply(const Function& function, T x, Others... others) {
  if constexpr (std::floating_point<T>) return function(x, others...);
  else return x.map(function, others...);
}

template <class T>
concept Scalar =
    std::floating_point<T> || (std::is_class_v<T> && std::numeric_limits<T>::is_iec559);

// clang-format off
template <Scalar T> SK_HD inline T sqrt(T x)  { return apply([](auto a) { return std::sqrt(a); }, x); }
template <Scalar T> SK_HD inline T floor(T x) { return apply([](auto a) { return std::floor(a); }, x); }
template <Scalar T> SK_HD inline T exp(T x)   { return apply([](auto a) { return std::exp(a); }, x); }
template <Scalar T> SK_HD inline T log(T x)   { return apply([](auto a) { return std::log(a); }, x); }
template <Scalar T> SK_HD inline T log1p(T x) { return apply([](auto a) { return std::log1p(a); }, x); }
template <Scalar T> SK_HD inline T acos(T x)  { return apply([](auto a) { return std::acos(a); }, x); }
// clang-format on

/// For a base that is not negative and an exponent from 0 to 1; 0⁰ is 1. For larger exponents the
/// GPU's short form would lose digits: see cosine_power.
template <Scalar T>
SK_HD inline T pow(T base, T exponent) {
  return apply(
      [](auto a, auto b) {
#ifdef __CUDA_ARCH__
        if constexpr (std::same_as<decltype(a), float>) return b > 0 ? exp2f(b * __log2f(a)) : 1.0F;
        else
#endif
          return std::pow(a, b);
      },
      base, exponent);
}

/// For a normal number. Within two ULPs on the GPU, where it is one instruction in f32.
template <std::floating_point T>
SK_HD inline T inverse_sqrt(T x) {
#ifdef __CUDA_ARCH__
  if constexpr (std::same_as<T, float>) asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
  else x = ::rsqrt(x);
  return x;
#else
  return T(1) / std::sqrt(x);
#endif
}

/// Correctly rounded, and so the same on both devices, which plain f32 division on the GPU is not.
SK_HD inline float exact_reciprocal(float x) {
#ifdef __CUDA_ARCH__
  return __frcp_rn(x);
#else
  return 1 / x;
#endif
}

/// sin(πx), exactly 0 at whole numbers.
template <Scalar T>
SK_HD inline T sin_pi(T x) {
  return apply(
      [](auto a) -> decltype(a) {
#ifdef __CUDA_ARCH__
        return ::sinpi(a);
#else
        const auto turns = std::rint(a);
        const auto sine = std::sin(static_cast<decltype(a)>(kPi) * (a - turns));
        return (static_cast<int>(turns) & 1) != 0 ? -sine : sine;
#endif
      },
      x);
}

template <Scalar T>
SK_HD inline T cos_pi(T x) {
  return apply([](auto a) { return sin_pi(static_cast<decltype(a)>(0.5) - std::abs(a)); }, x);
}

/// 1 / x for an x that is known to be normal, which spares a GPU the scaling that a division does.
template <class T>
SK_HD inline T reciprocal(T x) {
#ifdef __CUDA_ARCH__
  if constexpr (std::same_as<T, float>) {
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
  } else {
    return T(1) / x;
  }
#else
  return T(1) / x;
#endif
}

/// In the same way, a / b for a normal b, and the root of a normal number.
template <class T>
SK_HD inline T divide_by_normal(T a, T b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::same_as<T, float>) return a * reciprocal(b);
  else
#endif
    return a / b;
}

template <class T>
SK_HD inline T sqrt_of_normal(T x) {
#ifdef __CUDA_ARCH__
  if constexpr (std::same_as<T, float>) {
    asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
  } else
#endif
    return sqrt(x);
}

template <class T>
SK_HD inline T square(T x) {
  return x * x;
}

template <Scalar T>
SK_HD inline T pow5(T x) {
  return square(square(x)) * x;
}

template <class T>
  requires Scalar<T> || std::integral<T>
SK_HD inline T clamp(T x, T low, T high) {
  return min(max(x, low), high);
}

/// x⁺
template <Scalar T>
SK_HD inline T positive(T x) {
  return max(x, T(0));
}

template <Scalar T>
SK_HD inline T saturate(T x) {
  return clamp(x, T(0), T(1));
}

/// Turns an overflow into the largest finite value: 65504 in f16.
template <Scalar T>
SK_HD inline T finite(T x) {
  return min(x, largest<T>());
}

/// Marks a value whose overflow is part of a model's definition. It changes nothing, except in the
/// reference for f16, which has more digits than a half and must still overflow here.
template <Scalar T>
SK_HD inline T overflowing(T x) {
  if constexpr (requires { x.overflowed(); }) return x.overflowed();
  else return x;
}

/// For a divisor that is never negative, so that 0 / 0 is 0.
template <Scalar T>
SK_HD inline T nonzero(T divisor) {
  return max(divisor, smallest<T>());
}

}  // namespace shadekiln
