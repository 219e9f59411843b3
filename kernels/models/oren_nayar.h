#pragma once

#include "kernels/models/support/model.h"

namespace shadekiln {

struct OrenNayar : CosineSampled {
  static constexpr ModelInfo kInfo{
      .name = "oren_nayar",
      .summary = "A rough matte surface, like clay, that throws light back towards its source.",
      .formula =
          "ρ μl⁺ (A + B s/t), with s = l·v − μl⁺ μv⁺; t = max(μl⁺, μv⁺) where s > 0, else 1; "
          "A = 1 − 0.5 σ²/(σ² + 0.33) + 0.17 ρ σ²/(σ² + 0.13); B = 0.45 σ²/(σ² + 0.09)",
      .citation =
          "Oren and Nayar 1994, Generalization of Lambert's Reflectance Model, in Fujii's form",
      .laws = {.reciprocal = true},
      .gain_is_small = true,
      .dark_from_behind = true,
  };
  static constexpr std::array kParameters{
      kAlbedo, kRoughness.with_meaning("σ, the spread of the facets' slopes; 0 is Lambert"),
      as_published("sat(l·v) for l·v")};

  template <class T>
  struct Parameters {
    Rgb<T> albedo;
    T roughness;
    bool as_published;
  };

  template <class T>
  SK_HD static Rgb<T> eval(const Parameters<T>& p, Vec3<T> l, Vec3<T> v) {
    const T variance = square(p.roughness);
    const Rgb<T> a = p.albedo * (T(0.17) * variance / (variance + T(0.13))) +
                     (T(1) - T(0.5) * variance / (variance + T(0.33)));
    const T b = T(0.45) * variance / (variance + T(0.09));

    const T mu_l = positive(l.z);
    const T mu_v = positive(v.z);
    const T s = (p.as_published ? saturate(dot(l, v)) : dot(l, v)) - mu_l * mu_v;
    const T cosine_over_t = select(s > T(0), mu_l / nonzero(max(mu_l, mu_v)), mu_l);
    return p.albedo * (a * mu_l + b * s * cosine_over_t) * T(kInvPi);
  }
};

}  // namespace shadekiln
