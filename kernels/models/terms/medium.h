// A scattering medium behind a smooth dielectric boundary.
#pragma once

#include "kernels/models/support/model.h"

namespace shadekiln {

inline constexpr Parameter kTint =
    kAlbedo.with_default(1).with_meaning("ρ, a tint on the light that has been inside");
inline constexpr Parameter kScattering =
    coefficient("scattering", {12, 12, 12}, "σs, per scene unit");
inline constexpr Parameter kAbsorption =
    coefficient("absorption", {0.1, 0.4, 1}, "σa, per scene unit");
inline constexpr Parameter kMediumIor = number("ior", 1.3, 1, 4, "η, the index of refraction");
inline constexpr Parameter kAsymmetry =
    number("g", 0, -0.9, 0.9, "the mean cosine of scattering; above 0 is forwards");

/// σs / (σs + σa).
template <class T>
SK_HD inline T scattering_albedo(T scattering, T absorption) {
  const T larger = nonzero(finite(max(scattering, absorption)));
  const T share = finite(scattering) / larger;
  return share / nonzero(share + finite(absorption) / larger);
}

/// Henyey and Greenstein 1941. Both directions point away from the event. The usual 1 + g² − 2g cos
/// θ is written as a sum of squares, which does not cancel at the peak.
template <class T>
SK_HD inline T henyey_greenstein(T g, const Vec3<T>& l, const Vec3<T>& v) {
  const Vec3<T> off_peak = l + select(g < T(0), -v, v);
  const T spread = square(T(1) - abs(g)) + abs(g) * dot(off_peak, off_peak);
  return (T(1) - g) * (T(1) + g) * T(kInvPi / 4) / spread / sqrt(spread);
}

/// What becomes of a direction outside the boundary, at `cosine` to its normal.
template <class T>
struct Refraction {
  T inner_cosine;
  T transmittance;  ///< 1 − F, in a form that keeps its digits at grazing angles

  SK_HD Refraction(T ior, T cosine) {
    const T outer = positive(cosine);
    inner_cosine = max(sqrt((ior - T(1)) * (ior + T(1)) + square(outer)), outer) / ior;
    const auto polarised = [&](T sum) {
      return outer / nonzero(sum) * (inner_cosine / nonzero(sum));
    };
    transmittance = T(2) * ior *
                    (polarised(outer + ior * inner_cosine) + polarised(ior * outer + inner_cosine));
  }

  /// The direction inside that leaves along `outer`, which is in the local frame.
  [[nodiscard]] SK_HD Vec3<T> inner(const Vec3<T>& outer, T ior) const {
    return {outer.x / ior, outer.y / ior, inner_cosine};
  }
};

/// The two terms of a deep, flat medium's eval.
template <class T>
struct HalfSpace {
  T crossings;  ///< (1 − F(l)) (1 − F(v)) μl
  T once;       ///< What scatters once, per unit of σs / σt (Hanrahan and Krueger 1993)

  SK_HD HalfSpace(T ior, T g, const Vec3<T>& l, const Vec3<T>& v) {
    const Refraction<T> in(ior, l.z);
    const Refraction<T> out(ior, v.z);
    const T passed = in.transmittance * out.transmittance;
    crossings = passed * positive(l.z);
    once = henyey_greenstein(g, in.inner(l, ior), out.inner(v, ior)) / square(ior) * passed *
           (positive(l.z) / nonzero(in.inner_cosine + out.inner_cosine));
  }
};

/// A, by which reflection inside the boundary holds diffuse light back (Jensen et al. 2001).
template <class T>
SK_HD inline T internal_reflection(T ior) {
  const T eta = min(ior, T(2.5));  // Beyond this the fit runs away.
  const T escaping = T(0.332) - T(0.0636) * eta + (T(1.440) / eta - T(0.710)) / eta;
  return T(2) / escaping - T(1);
}

/// Rd, the dipole's total diffuse reflectance.
template <class T>
SK_HD inline T diffuse_reflectance(T reduced_scattering, T absorption, T boundary) {
  const T decay = sqrt(T(3) * scattering_albedo(absorption, reduced_scattering));
  return T(0.5) * scattering_albedo(reduced_scattering, absorption) * exp(-decay) *
         (T(1) + exp(T(-4.0 / 3) * boundary * decay));
}

}  // namespace shadekiln
