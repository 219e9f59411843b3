// Fresnel reflectance.
#pragma once

#include "kernels/math/vector.h"

namespace shadekiln {

/// Schlick 1994. `f0`, a scalar or a colour, is the reflectance at normal incidence.
template <class Reflectance, class T>
SK_HD inline Reflectance fresnel_schlick(const Reflectance& f0, T cosine) {
  return f0 + (T(1) - f0) * pow5(T(1) - cosine);
}

/// Exact, for unpolarised light at a dielectric. `n` is the incident side's index over the far
/// side's, and `contrast` is 1 - n². The usual differences of cosines are multiplied out into that
/// factor, so that a weak boundary loses no digits. Returns 1 under total internal reflection.
template <class T>
SK_HD inline T fresnel_dielectric(T n, T contrast, T cosine) {
  const T refracted_squared = contrast + square(n * cosine);
  const T refracted = sqrt(positive(refracted_squared));
  const T across = contrast / nonzero(square(n * cosine + refracted));
  const T sum = nonzero(cosine + n * refracted);
  const T along = contrast * (square(cosine / sum) * (T(1) + square(n)) - square(n / sum));
  return select(refracted_squared > T(0) && cosine > T(0),
                min(T(0.5) * (square(across) + square(along)), T(1)),
                where(abs(contrast) > T(0), T(1)));
}

/// The same, from the reflectance at normal incidence (Cook and Torrance 1982).
template <class T>
SK_HD inline T fresnel_dielectric(T f0, T cosine) {
  const T root = sqrt(f0);
  return fresnel_dielectric((T(1) - root) / (T(1) + root), T(4) * root / square(T(1) + root),
                            cosine);
}

}  // namespace shadekiln
