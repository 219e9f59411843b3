#pragma once

#include "kernels/models/support/model.h"

namespace shadekiln {

/// W: the cosine, shifted so that it reaches 0 beyond the terminator.
template <class T>
SK_HD inline T wrapped_cosine(T cosine, T wrap) {
  return (cosine + wrap) / (T(1) + wrap);
}

struct Wrap : SphereSampled {
  static constexpr ModelInfo kInfo{
      .name = "wrap",
      .summary = "Diffuse light that wraps past the terminator: the cheapest hint of scattering.",
      .formula = "ρ W⁺, with W = (μl + w) / (1 + w)",
      .citation = "Green 2004, GPU Gems, chapter 16",
  };
  static constexpr std::array kParameters{kAlbedo, kWrap};

  template <class T>
  struct Parameters {
    Rgb<T> albedo;
    T wrap;
  };

  template <class T>
  SK_HD static Rgb<T> eval(const Parameters<T>& p, Vec3<T> l, Vec3<T> /*v*/) {
    return p.albedo * (positive(wrapped_cosine(l.z, p.wrap)) * T(kInvPi));
  }
};

}  // namespace shadekiln
