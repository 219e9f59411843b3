// Maps from the unit square to directions about +z, with their densities per steradian.
#pragma once

#include "kernels/math/vector.h"

namespace shadekiln {

/// The point at `radius` from the origin, `turns` of a full circle from +x.
template <class T>
SK_HD inline Vec2<T> on_circle(T radius, T turns) {
#ifndef __CUDA_ARCH__
  if constexpr (std::same_as<T, float>) {
    // Taylor series over an eighth of a turn, which are as exact as f32 and spare two library
    // calls.
    const float quarters = std::rint(4 * turns);
    const float x = (4 * turns - quarters) * static_cast<float>(kPi / 2);
    const float q = x * x;
    const float sine =
        x + x * q * (-1 / 6.0F + q * (1 / 120.0F + q * (-1 / 5040.0F + q * (1 / 362880.0F))));
    const float cosine = 1 + q * (-0.5F + q * (1 / 24.0F + q * (-1 / 720.0F + q * (1 / 40320.0F))));
    const float turning[] = {sine, cosine, -sine, -cosine, sine};
    const int quadrant = static_cast<int>(quarters) & 3;
    return {radius * turning[quadrant + 1], radius * turning[quadrant]};
  }
#endif
  return {radius * cos_pi(T(2) * turns), radius * sin_pi(T(2) * turns)};
}

template <class T>
SK_HD inline Vec3<T> direction_at_height(T z, T turns) {
  return {on_circle(sqrt(positive((T(1) - z) * (T(1) + z))), turns), z};
}

template <class T>
SK_HD inline Vec3<T> sample_uniform_sphere(const Vec2<T>& u) {
  return direction_at_height(T(1) - T(2) * u.x, u.y);
}

template <class T>
SK_HD inline Vec3<T> sample_uniform_hemisphere(const Vec2<T>& u) {
  return direction_at_height(T(1) - u.x, u.y);
}

template <class T>
SK_HD inline T uniform_hemisphere_pdf(const Vec3<T>& w) {
  return where(w.z > T(0), T(kInvPi / 2));
}

template <class T>
SK_HD inline Vec3<T> sample_cosine(const Vec2<T>& u) {
  return {on_circle(sqrt(u.x), u.y), sqrt(T(1) - u.x)};
}

template <class T>
SK_HD inline T cosine_pdf(const Vec3<T>& w) {
  return positive(w.z) * T(kInvPi);
}

/// The whole sphere, with a density that falls linearly from +z to -z.
template <class T>
SK_HD inline Vec3<T> sample_wrapped(const Vec2<T>& u) {
  return direction_at_height(T(2) * sqrt(T(1) - u.x) - T(1), u.y);
}

template <class T>
SK_HD inline T wrapped_pdf(const Vec3<T>& w) {
  return positive(T(1) + w.z) * T(kInvPi / 4);
}

/// (cos⁺)^exponent, given also sin² of the same angle. Near the peak the cosine has lost the digits
/// that a large exponent needs (in f16 it steps from 1 to 0.9995), while sin² still has them.
template <class T>
SK_HD inline T cosine_power(T cosine, T sine_squared, T exponent) {
  const auto logarithm = [](auto c, auto s) {
    // One logarithm serves both. Near 1 it is corrected by what rounding took from 1 - sin².
    using Real = decltype(c);
    const Real rounded = 1 - s;
    const Real whole = std::log(s < Real(0.5) ? rounded : c);
    return s < Real(0.5) ? (whole + (1 - rounded - s) * reciprocal(rounded)) * Real(0.5) : whole;
  };
  const T log_cosine = apply(logarithm, nonzero(cosine), sine_squared);
  return select(exponent > T(0), where(cosine > T(0), exp(exponent * log_cosine)), T(1));
}

/// (w.z⁺)^exponent for a unit vector.
template <class T>
SK_HD inline T cosine_power(const Vec3<T>& w, T exponent) {
  return cosine_power(w.z, square(w.x) + square(w.y), exponent);
}

/// The upper hemisphere with density proportional to z^exponent; `around` is a unit vector in xy.
template <class T>
SK_HD inline Vec3<T> sample_cosine_power(T exponent, T u, const Vec2<T>& around) {
  const T log_cosine = log1p(-u) / (exponent + T(1));
  const T sine_squared = apply([](auto a) { return -std::expm1(a + a); }, log_cosine);
  return {around * sqrt(sine_squared), exp(log_cosine)};
}

template <class T>
SK_HD inline T cosine_power_pdf(const Vec3<T>& w, T exponent) {
  return where(w.z > T(0), (exponent + T(1)) * T(kInvPi / 2) * cosine_power(w, exponent));
}

/// The power heuristic of multiple importance sampling (Veach 1997). A `pdf` of 0 stands for a
/// direction that the other way cannot find.
SK_HD inline float mis_weight(float pdf, float other_pdf) {
  return pdf > 0 ? 1 / (1 + square(other_pdf / pdf)) : 1;
}

}  // namespace shadekiln
