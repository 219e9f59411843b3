#pragma once

#include "kernels/models/support/model.h"

namespace shadekiln {

/// A blur leaves even light as it is, so eval is Lambert's.
struct TextureDiffusion : CosineSampled {
  static constexpr ModelInfo kInfo{
      .name = "texture_diffusion",
      .summary = "Diffuse light that is blurred across the mesh's UV map, most widely in red.",
      .formula = "ρ μl⁺, with the irradiance blurred",
      .citation = "Green 2004, GPU Gems, chapter 16",
      .laws = {.reciprocal = true, .conserves_energy = true},
      .subsurface = Subsurface::kDiffusion,
  };
  static constexpr std::array kParameters{
      kAlbedo,
      number("width", 0, 0, 1e6,
             "a Gaussian's standard deviation in mm; 0 is the book's kernel, in texels")
          .for_whole_object(),
      color("spread", {1, 0.6, 0.6}, "each channel's share of `width`").for_whole_object(),
      number("mm_per_unit", 100, 1e-9, 1e9, "the millimetres in a scene unit").for_whole_object(),
      number("map_size", 1024, 16, 4096, "texels along a side of the irradiance map")
          .for_whole_object()};

  template <class T>
  struct Parameters {
    Rgb<T> albedo;
    T width;
    Rgb<T> spread;
    T mm_per_unit;
    T map_size;
  };

  template <class T>
  SK_HD static Rgb<T> eval(const Parameters<T>& p, Vec3<T> l, Vec3<T> /*v*/) {
    return p.albedo * (positive(l.z) * T(kInvPi));
  }
};

}  // namespace shadekiln
