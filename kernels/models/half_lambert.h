#pragma once

#include "kernels/models/support/model.h"

namespace shadekiln {

struct HalfLambert : SphereSampled {
  static constexpr ModelInfo kInfo{
      .name = "half_lambert",
      .summary =
          "Diffuse light stretched over the whole sphere, so that the dark side keeps its shape.",
      .formula = "ρ (μl/2 + ½)²",
      .citation = "Mitchell, McTaggart and Green 2006, Shading in Valve's Source Engine",
  };
  static constexpr std::array kParameters{kAlbedo,
                                          as_published("μl⁺ for μl, which flattens the dark side")};

  template <class T>
  struct Parameters {
    Rgb<T> albedo;
    bool as_published;
  };

  template <class T>
  SK_HD static Rgb<T> eval(const Parameters<T>& p, Vec3<T> l, Vec3<T> /*v*/) {
    const T cosine = p.as_published ? positive(l.z) : l.z;
    return p.albedo * (square(T(0.5) * cosine + T(0.5)) * T(kInvPi));
  }
};

}  // namespace shadekiln
