#pragma once

#include "kernels/models/terms/medium.h"

namespace shadekiln {

/// A render steps through the object. eval is what that gives where the object is deep and flat.
struct SingleScatter : CosineSampled {
  static constexpr ModelInfo kInfo{
      .name = "single_scatter",
      .summary = "Light that is refracted into the object and scattered once.",
      .formula =
          "π ρ (σs / σt) p(θ) (1 − F(l)) (1 − F(v)) μl / (η² (μl′ + μv′)) on a deep, flat "
          "object, with p Henyey-Greenstein's and ′ for refracted",
      .citation = "Hanrahan and Krueger 1993; Jensen et al. 2001",
      .laws = {.reciprocal = true, .conserves_energy = true},
      .subsurface = Subsurface::kSingleScatter,
  };
  static constexpr std::array kParameters{
      kTint,
      kScattering,
      kAbsorption,
      kMediumIor,
      kAsymmetry,
      number("steps", 8, 1, 256, "points along the view ray, for each sample").for_whole_object()};

  template <class T>
  struct Parameters {
    Rgb<T> albedo;
    Rgb<T> scattering;
    Rgb<T> absorption;
    T ior;
    T g;
    T steps;
  };

  template <class T>
  SK_HD static Rgb<T> eval(const Parameters<T>& p, Vec3<T> l, Vec3<T> v) {
    const auto channel = [&](int c) { return scattering_albedo(p.scattering[c], p.absorption[c]); };
    return Rgb<T>(channel(0), channel(1), channel(2)) * HalfSpace<T>(p.ior, p.g, l, v).once *
           p.albedo;
  }
};

}  // namespace shadekiln
