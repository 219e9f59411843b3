// The GGX (Trowbridge-Reitz) microfacet terms, in forms that survive half precision.
#pragma once

#include "kernels/models/terms/halfway.h"

namespace shadekiln {

template <class T>
SK_HD inline T alpha_from_roughness(T roughness) {
  return max(square(roughness), T(0.001));
}

/// α along the tangent and across it (Kulla and Conty 2017).
template <class T>
SK_HD inline Vec2<T> alphas_from_roughness(T roughness, T anisotropy) {
  const T alpha = square(roughness);
  return {max(alpha * (T(1) + anisotropy), T(0.001)), max(alpha * (T(1) - anisotropy), T(0.001))};
}

/// k = α / (x² + y² + (αz)²), from which D = k²/π. The sum of squares is |n × h|² + (α n·h)², which
/// avoids the cancellation in the textbook's 1 - (n·h)². Scaling by a power of two changes no
/// digit, and keeps the squares clear of f16's subnormals down to α = 0.001.
template <class T>
SK_HD inline T ggx_k(T alpha, T x, T y, T z) {
  const T scale(32);
  return divide_by_normal(alpha * square(scale),
                          square(scale * x) + square(scale * y) + square(scale * alpha * z));
}

/// k²/π, clamped to the largest finite value: 65504 in f16, which D passes below α = 0.0022.
/// Dividing first matters: k × k overflows from α = 0.0039, and clamping that adds energy.
template <class T>
SK_HD inline T clamped_distribution(T k) {
  return finite(k * (k * T(kInvPi)));
}

/// D. The zero vector counts as lying on the horizon.
template <class T>
SK_HD inline T ggx_distribution(T alpha, const Vec3<T>& h) {
  return clamped_distribution(ggx_k(alpha, select(max_magnitude(h) > T(0), h.x, T(1)), h.y, h.z));
}

template <class T>
SK_HD inline T ggx_distribution(const Vec2<T>& alpha, const Vec3<T>& h) {
  const T aspect = sqrt(alpha.y / alpha.x);
  return ggx_distribution(alpha.x * aspect, Vec3<T>(h.x * aspect, h.y / aspect, h.z));
}

/// Lengths in the masking terms carry this factor, for the same reason as in ggx_k.
inline constexpr double kMaskingScale = 64;

/// √(α² + (1 - α²) μ²), times kMaskingScale.
template <class T>
SK_HD inline T stretched_length(T alpha, const Vec3<T>& w) {
  const T scale(kMaskingScale);
  return sqrt_of_normal(square(scale * alpha) + (T(1) - square(alpha)) * square(scale * w.z));
}

template <class T>
SK_HD inline T stretched_length(const Vec2<T>& alpha, const Vec3<T>& w) {
  const Vec3<T> stretched = Vec3<T>(alpha, T(1)) * T(kMaskingScale) * w;
  return sqrt(dot(stretched, stretched));
}

/// V μl, with V the height-correlated Smith term over 4 μl μv (Heitz 2014); 0 below either horizon.
/// V alone overflows f16 at grazing angles. Multiply by F next and by D last.
template <class Alpha, class T>
SK_HD inline T ggx_visibility_cosine(const Alpha& alpha, const Vec3<T>& l, const Vec3<T>& v) {
  const T masking = v.z * stretched_length(alpha, l) + l.z * stretched_length(alpha, v);
  return where(l.z > T(0) && v.z > T(0), T(kMaskingScale / 2) * l.z / nonzero(masking));
}

/// A normal in proportion to its area as seen from v, which must be above the horizon (Dupuy and
/// Benyoub 2023, "Sampling Visible GGX Normals with Spherical Caps").
template <class T>
SK_HD inline Vec3<T> sample_visible_normal(const Vec2<T>& alpha, const Vec3<T>& v,
                                           const Vec2<T>& u) {
  const Vec3<T> stretch(alpha, T(1));
  const Vec3<T> stretched = unit(v * stretch);
  const Vec3<T> on_cap = direction_at_height(T(1) - u.x * (T(1) + stretched.z), u.y);
  return unit((on_cap + stretched) * stretch);
}

/// The microsurface's area as seen from v, per unit of surface: μv / G1.
template <class T>
SK_HD inline T ggx_projected_area(const Vec2<T>& alpha, const Vec3<T>& v) {
  return T(0.5) * (v.z + stretched_length(alpha, v) * T(1 / kMaskingScale));
}

/// Reflection from visible normals.
template <class T>
struct GgxLobe {
  Vec2<T> alpha;

  [[nodiscard]] SK_HD Vec3<T> sample(const Vec3<T>& view, const Vec2<T>& u) const {
    const Vec3<T> v = above_horizon(view);
    return mirror(v, sample_visible_normal(alpha, v, u));
  }

  [[nodiscard]] SK_HD T pdf(const Vec3<T>& l, const Vec3<T>& view) const {
    const Vec3<T> v = above_horizon(view);
    const Vec3<T> h = halfway(l, v).h;
    return where(h.z > T(0),
                 finite(ggx_distribution(alpha, h) * (T(0.25) / ggx_projected_area(alpha, v))));
  }
};

template <class T>
SK_HD inline GgxLobe<T> ggx_lobe(T roughness) {
  return {Vec2<T>(alpha_from_roughness(roughness))};
}

}  // namespace shadekiln
