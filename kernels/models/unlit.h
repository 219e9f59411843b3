#pragma once

#include "kernels/models/support/model.h"

namespace shadekiln {

struct Unlit : CosineSampled {
  static constexpr ModelInfo kInfo{
      .name = "unlit",
      .summary = "Shows its albedo as it is, and reflects no light.",
      .formula = "0; the surface's radiance is ρ",
      .citation = "Khronos glTF extension KHR_materials_unlit",
      .laws = {.reciprocal = true, .conserves_energy = true},
      .emits_albedo = true,
  };
  static constexpr std::array kParameters{kAlbedo.with_meaning("ρ, the colour that is shown")};

  template <class T>
  struct Parameters {
    Rgb<T> albedo;
  };

  template <class T>
  SK_HD static Rgb<T> eval(const Parameters<T>& /*p*/, Vec3<T> /*l*/, Vec3<T> /*v*/) {
    return Rgb<T>(T(0));
  }
};

}  // namespace shadekiln
