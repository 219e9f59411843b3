#pragma once

#include "kernels/models/support/model.h"

namespace shadekiln {

struct Lambert : CosineSampled {
  static constexpr ModelInfo kInfo{
      .name = "lambert",
      .summary = "An ideal matte surface.",
      .formula = "ρ μl⁺",
      .citation = "Lambert 1760, Photometria",
      .laws = {.reciprocal = true, .conserves_energy = true},
      .dark_from_behind = true,
  };
  static constexpr std::array kParameters{kAlbedo};

  template <class T>
  struct Parameters {
    Rgb<T> albedo;
  };

  template <class T>
  SK_HD static Rgb<T> eval(const Parameters<T>& p, Vec3<T> l, Vec3<T> /*v*/) {
    return p.albedo * (positive(l.z) * T(kInvPi));
  }
};

}  // namespace shadekiln
