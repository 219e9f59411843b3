// Fresnel reflectance.
#pragma once

#include "kernels/math/vector.h"

namespace shadekiln {

/// Schlick 1994. `f0` is the reflectance at normal incidence.
template <class T>
SK_HD inline T fresnel_schlick(T f0, T cosine) {
  return f0 + (T(1) - f0) * pow5(T(1) - cosine);
}

/// F × visibility × D, with D last so that only a result too large to hold overflows. The fifth
/// power is shared between the two factors: alone it underflows in f16 while D can still make it
/// count.
template <class T>
SK_HD inline Rgb<T> schlick_reflection(const Rgb<T>& f0, T cosine, T visibility, T distribution) {
  const T x = T(1) - cosine;
  return f0 * visibility * distribution +
         (T(1) - f0) * (x * (x * visibility)) * (x * (x * (x * distribution)));
}

/// 1 - (1 - cosine)⁵, factored so that it keeps its digits as the cosine nears 0.
template <class T>
SK_HD inline T schlick_complement(T cosine) {
  const T x = T(1) - cosine;
  return cosine * (T(1) + x * (T(1) + x) * (T(1) + square(x)));
}

/// Over the two polarisations, from the cosines on both sides.
template <class T>
SK_HD inline T mean_reflectance(T n, T contrast, T cosine, T sine_squared, T refracted) {
  if constexpr (std::floating_point<T>) {
    // These have the range for one division to serve both. What underflows is grazing, where F
    // is 1.
    const T across = square(n * cosine + refracted);
    const T along = square(cosine + n * refracted);
    const T product = across * along;
    const T scale = contrast * reciprocal(product);
    const T reflected =
        T(0.5) * (square(scale * along) +
                  square(scale * across * (square(cosine) - square(n) * sine_squared)));
    return product > T(1e-30) ? min(reflected, T(1)) : T(1);
  } else {
    const T across = contrast / nonzero(square(n * cosine + refracted));
    const T inverse_sum = finite(T(1) / (cosine + n * refracted));
    const T along = contrast * inverse_sum *
                    (cosine * (cosine * inverse_sum) - n * sine_squared * (n * inverse_sum));
    return min(T(0.5) * (square(across) + square(along)), T(1));
  }
}

/// Exact, for unpolarised light at a dielectric. `n` is the incident side's index over the far
/// side's, and `contrast` is 1 - n². The usual differences of cosines are multiplied out into that
/// factor, so that a weak boundary loses no digits. Returns 1 under total internal reflection.
template <class T>
SK_HD inline T fresnel_dielectric(T n, T contrast, T cosine) {
  const T sine_squared = (T(1) - cosine) * (T(1) + cosine);
  // Each form is the one that does not cancel on its side.
  const T refracted_squared =
      select(contrast < T(0), T(1) - square(n) * sine_squared, contrast + square(n * cosine));
  const T refracted = sqrt(positive(refracted_squared));
  const T reflected = mean_reflectance(n, contrast, cosine, sine_squared, refracted);
  return where(abs(contrast) > T(0),
               select(refracted_squared > T(0) && cosine > T(0), reflected, T(1)));
}

/// The same, from the reflectance at normal incidence (Cook and Torrance 1982).
template <class T>
SK_HD inline T fresnel_dielectric(T f0, T cosine) {
  const T root = sqrt(f0);
  const T inverse = T(1) / (T(1) + root);
  return fresnel_dielectric((T(1) - root) * inverse, T(4) * root * square(inverse), cosine);
}

}  // namespace shadekiln
