#pragma once

#include "kernels/models/terms/medium.h"

namespace shadekiln {

/// A render follows light through the object. A walk has no closed form, so eval is the dipole's
/// estimate for a deep, flat object, without the mirror reflection.
struct RandomWalk : CosineSampled {
  static constexpr ModelInfo kInfo{
      .name = "random_walk",
      .summary =
          "Volumetric path tracing inside a smooth boundary: the ground truth for subsurface "
          "scattering.",
      .formula =
          "S of `single_scatter` + ρ Rd (1 − F(l)) (1 − F(v)) μl, with the dipole's Rd. This "
          "estimate serves `eval`; a render does not use it",
      .citation = "Jensen et al. 2001, A Practical Model for Subsurface Light Transport",
      .laws = {.reciprocal = true},
      .subsurface = Subsurface::kRandomWalk,
  };
  static constexpr std::array kParameters{kTint, kScattering, kAbsorption, kMediumIor, kAsymmetry};

  template <class T>
  struct Parameters {
    Rgb<T> albedo;
    Rgb<T> scattering;
    Rgb<T> absorption;
    T ior;
    T g;
  };

  template <class T>
  SK_HD static Rgb<T> eval(const Parameters<T>& p, Vec3<T> l, Vec3<T> v) {
    const HalfSpace<T> deep(p.ior, p.g, l, v);
    const T boundary = internal_reflection(p.ior);
    const auto channel = [&](int c) {
      const T reduced = finite(p.scattering[c]) * (T(1) - p.g);
      return scattering_albedo(p.scattering[c], p.absorption[c]) * deep.once +
             diffuse_reflectance(reduced, p.absorption[c], boundary) * deep.crossings * T(kInvPi);
    };
    return Rgb<T>(channel(0), channel(1), channel(2)) * p.albedo;
  }
};

}  // namespace shadekiln
