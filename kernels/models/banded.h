#pragma once

#include "kernels/models/support/model.h"

namespace shadekiln {

struct Banded : CosineSampled {
  static constexpr ModelInfo kInfo{
      .name = "banded",
      .summary = "Lambert rounded into flat bands, for a cartoon look.",
      .formula = "ρ min(1, floor((256 μl⁺ + s/2) / s) s / 256)",
      .citation =
          "After Lake et al. 2000, Stylized Rendering Techniques for Scalable Real-Time 3D "
          "Animation",
      .dark_from_behind = true,
  };
  static constexpr std::array kParameters{
      kAlbedo, number("step", 32, 1, 256, "s, the width of a band in 256ths"),
      as_published("no min, so the top band reaches 1.33 at s = 170")};

  template <class T>
  struct Parameters {
    Rgb<T> albedo;
    T step;
    bool as_published;
  };

  template <class T>
  SK_HD static Rgb<T> eval(const Parameters<T>& p, Vec3<T> l, Vec3<T> /*v*/) {
    const T band = floor((T(256) * positive(l.z) + T(0.5) * p.step) / p.step);
    const T level = band * p.step * T(1.0 / 256);
    return p.albedo * ((p.as_published ? level : min(level, T(1))) * T(kInvPi));
  }
};

}  // namespace shadekiln
