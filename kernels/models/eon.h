#pragma once

#include "kernels/models/support/model.h"

namespace shadekiln {

struct Eon : CosineSampled {
  static constexpr ModelInfo kInfo{
      .name = "eon",
      .summary =
          "Oren-Nayar with the light that bounces between facets put back, so that white stays "
          "white.",
      .formula =
          "μl⁺ (ρ A (1 + r s/t) + ρ² Ē (1 − E(μl)) (1 − E(μv)) / ((1 − ρ (1 − Ē)) (1 − Ē))), with "
          "s and t "
          "as in oren_nayar, A = 1 / (1 + (½ − 2/(3π)) r), E the albedo of the first term and Ē "
          "its mean",
      .citation =
          "Portsmouth, Kutz and Hill 2025, EON: A Practical Energy-Preserving Rough Diffuse BRDF",
      .laws = {.reciprocal = true, .conserves_energy = true},
      .dark_from_behind = true,
  };
  static constexpr std::array kParameters{kAlbedo, kRoughness.with_meaning("r; 0 is Lambert")};

  template <class T>
  struct Parameters {
    Rgb<T> albedo;
    T roughness;
  };

  template <class T>
  SK_HD static Rgb<T> eval(const Parameters<T>& p, Vec3<T> l, Vec3<T> v) {
    const T mu_l = saturate(l.z);
    const T mu_v = saturate(v.z);
    const T a = T(1) / (T(1) + T(kGrazing) * p.roughness);
    const T s = dot(l, v) - mu_l * mu_v;
    const T cosine_over_t = select(s > T(0), mu_l / nonzero(max(mu_l, mu_v)), mu_l);
    const T single = a * positive(mu_l + p.roughness * s * cosine_over_t);

    // 1 - E and 1 - Ē share the factor A r. Cancelling it leaves no 0 / 0 at r = 0.
    const T mean_loss = a * p.roughness * T(kGrazing - kMean);
    const T multiple =
        a * p.roughness * (loss(mu_l) * loss(mu_v) * T(1 / (kGrazing - kMean))) * mu_l;
    const Rgb<T> rebounded = p.albedo * (T(1) - mean_loss) / (T(1) - p.albedo * mean_loss);
    return p.albedo * (rebounded * multiple + single) * T(kInvPi);
  }

 private:
  /// The albedo of the term s/t at grazing incidence, and its mean over the hemisphere.
  static constexpr double kGrazing = 0.5 - 2 / (3 * kPi);
  static constexpr double kMean = 2.0 / 3 - 28 / (15 * kPi);

  /// (1 - E(μ)) / (A r). The paper's (1 - sin³) / μ is multiplied out, so that μ = 0 is no special
  /// case.
  template <class T>
  SK_HD static T loss(T mu) {
    const T sine = sqrt((T(1) - mu) * (T(1) + mu));
    const T tail = mu * (sine + T(1) / (T(1) + sine)) - T(1);
    return positive(T(kGrazing) - sine * (acos(mu) - sine * mu + T(2.0 / 3) * tail) * T(kInvPi));
  }
};

}  // namespace shadekiln
