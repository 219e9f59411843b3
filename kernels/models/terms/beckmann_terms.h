// The Beckmann microfacet distribution: Gaussian slopes.
#pragma once

#include "kernels/models/terms/ggx_terms.h"

namespace shadekiln {

/// D = exp(-tan²θ / α²) / (π α² cos⁴θ), by way of its square root, so that the exponential does not
/// underflow in f16 while D is still large.
template <class T>
SK_HD inline T beckmann_distribution(const Vec2<T>& alpha, const Vec3<T>& h) {
  if constexpr (std::floating_point<T>) {
    // One division serves, where 1 / z cannot overflow.
    const T inverse = reciprocal(max(h.z, T(1e-30)));
    const Vec2<T> slope = Vec2<T>(h) * (T(1) / alpha) * inverse;
    const T scaled = exp(T(-0.5) * dot(slope, slope)) * (1 / sqrt(alpha.x * alpha.y));
    return where(h.z > 0, clamped_distribution(scaled * inverse * inverse));
  } else {
    const T z = nonzero(h.z);
    const T slope_squared = square(h.x / alpha.x / z) + square(h.y / alpha.y / z);
    const T k = exp(T(-0.5) * slope_squared) / (sqrt(alpha.x) * sqrt(alpha.y)) / z / z;
    return where(h.z > T(0), clamped_distribution(k));
  }
}

/// The part of a symmetric groove's face with normal h that is seen from a direction at cosine μ to
/// the surface and `cosine` to h (Torrance and Sparrow 1967).
template <class T>
SK_HD inline T groove_masking(T mu, const Halfway<T>& half) {
  return min(T(2) * half.h.z * (mu / nonzero(half.cosine)), T(1));
}

/// Reflection from the visible faces of symmetric grooves (Heitz and d'Eon 2014, "Importance
/// Sampling Microfacet-Based BSDFs using the Distribution of Visible Normals").
template <class T>
struct BeckmannLobe {
  Vec2<T> alpha;

  [[nodiscard]] SK_HD Vec3<T> sample(const Vec3<T>& view, const Vec3<T>& u) const {
    const Vec3<T> v = above_horizon(view);
    const Vec3<T> face = unit(Vec3<T>(alpha * on_circle(sqrt(-log1p(-u.x)), u.y), T(1)));
    const Vec3<T> opposite(-face.x, -face.y, face.z);
    const T seen = positive(dot(v, face));
    return mirror(v, select(u.z * (seen + positive(dot(v, opposite))) < seen, face, opposite));
  }

  [[nodiscard]] SK_HD T pdf(const Vec3<T>& l, const Vec3<T>& view) const {
    const Vec3<T> v = above_horizon(view);
    const Halfway<T> half = halfway(l, v);
    const T seen = positive(groove_masking(v.z, half)) * (T(0.25) / v.z);
    return finite(seen * beckmann_distribution(alpha, half.h));
  }
};

}  // namespace shadekiln
