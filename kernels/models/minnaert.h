#pragma once

#include "kernels/models/support/model.h"

namespace shadekiln {

struct Minnaert : CosineSampled {
  static constexpr ModelInfo kInfo{
      .name = "minnaert",
      .summary = "Diffuse light that darkens towards the outline, like velvet.",
      .formula = "ρ sat(μl⁺ (μl⁺ μv⁺)^r)",
      .citation = "Minnaert 1941, The Reciprocity Principle in Lunar Photometry",
      .laws = {.reciprocal = true, .conserves_energy = true},
      .dark_from_behind = true,
  };
  static constexpr std::array kParameters{
      kAlbedo, kRoughness.with_meaning("r, the strength of the darkening; 0 is Lambert")};

  template <class T>
  struct Parameters {
    Rgb<T> albedo;
    T roughness;
  };

  template <class T>
  SK_HD static Rgb<T> eval(const Parameters<T>& p, Vec3<T> l, Vec3<T> v) {
    const T cosine = positive(l.z);
    // Scaled so that the product of two grazing cosines does not underflow in f16.
    const T scale(128);
    const T product = (scale * cosine) * (scale * positive(v.z));
    const T darkening = pow(product, p.roughness) / pow(square(scale), p.roughness);
    return p.albedo * (saturate(cosine * darkening) * T(kInvPi));
  }
};

}  // namespace shadekiln
