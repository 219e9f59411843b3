#pragma once

#include "kernels/models/support/model.h"

namespace shadekiln {

struct Burley : CosineSampled {
  static constexpr ModelInfo kInfo{
      .name = "burley",
      .summary =
          "Disney's diffuse term: darker than Lambert at the outline when smooth, and brighter "
          "when rough.",
      .formula = "ρ μl⁺ (1 + (f − 1) (1 − μl)⁵) (1 + (f − 1) (1 − μv⁺)⁵), with f = ½ + 2 r (l·h)²",
      .citation = "Burley 2012, Physically-Based Shading at Disney",
      .laws = {.reciprocal = true},
      .dark_from_behind = true,
  };
  static constexpr std::array kParameters{
      kAlbedo, kRoughness.with_meaning("r, the strength of the retro-reflection")};

  template <class T>
  struct Parameters {
    Rgb<T> albedo;
    T roughness;
  };

  template <class T>
  SK_HD static Rgb<T> eval(const Parameters<T>& p, Vec3<T> l, Vec3<T> v) {
    // 2 (l·h)² = 1 + l·v, which spares normalising h.
    const T excess = p.roughness * (T(1) + dot(l, v)) - T(0.5);
    const auto edge = [&](T cosine) { return T(1) + excess * pow5(T(1) - positive(cosine)); };
    return p.albedo * (positive(l.z) * T(kInvPi) * edge(l.z) * edge(v.z));
  }
};

}  // namespace shadekiln
