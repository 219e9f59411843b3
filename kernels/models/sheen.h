#pragma once

#include "kernels/models/support/model.h"
#include "kernels/models/terms/charlie_masking.h"
#include "kernels/models/terms/ggx_terms.h"

namespace shadekiln {

struct Sheen {
  static constexpr ModelInfo kInfo{
      .name = "sheen",
      .summary =
          "The Charlie model of fibres that stand up from cloth and catch light at the outline.",
      .formula =
          "π C D / (4 μv (1 + Λ(μl) + Λ(μv))), with D = (2 + 1/α) sin(θh)^(1/α) / (2π) and the "
          "paper's fit of Λ",
      .citation = "Estevez and Kulla 2017, Production Friendly Microfacet Sheen BRDF",
      .laws = {.reciprocal = true},
      .gain_is_small = true,
      .dark_from_behind = true,
  };
  static constexpr std::array kParameters{kSpecular.with_meaning("C, the sheen's colour"),
                                          kRoughness};

  template <class T>
  struct Parameters {
    Rgb<T> specular;
    T roughness;
  };

  template <class T>
  SK_HD static T distribution(const Parameters<T>& p, Vec3<T> h) {
    const T exponent = T(1) / alpha_from_roughness(p.roughness);
    const T sine = direction_and_length(Vec3<T>(h.x, h.y, T(0))).length;
    return (T(2) + exponent) * T(kInvPi / 2) * cosine_power(sine, square(h.z), exponent);
  }

  template <class T>
  SK_HD static Rgb<T> eval(const Parameters<T>& p, Vec3<T> l, Vec3<T> v) {
    // Λ reaches 10⁸, far past a half, so this is one function in f32 that is rounded once, like
    // pow.
    const T geometry =
        apply([](auto alpha, auto a, auto b) { return visibility_cosine(alpha, a, b); },
              alpha_from_roughness(p.roughness), saturate(l.z), saturate(v.z));
    return where(l.z > T(0) && v.z > T(0),
                 finite(p.specular * finite(geometry) * distribution(p, halfway(l, v).h)));
  }

  // The lobe is wide and hugs the horizon, and its visible normals have no closed form.
  template <class T>
  SK_HD static Vec3<T> sample(const Parameters<T>& /*p*/, Vec3<T> /*v*/, Vec3<T> u) {
    return sample_uniform_hemisphere(Vec2<T>(u));
  }

  template <class T>
  SK_HD static T pdf(const Parameters<T>& /*p*/, Vec3<T> l, Vec3<T> /*v*/) {
    return uniform_hemisphere_pdf(l);
  }

 private:
  template <class T>
  SK_HD static T visibility_cosine(T alpha, T mu_l, T mu_v) {
    const CharlieMasking<T> masking(alpha);
    return T(0.25) / nonzero(mu_v * (T(1) + masking.lambda(mu_l) + masking.lambda(mu_v)));
  }
};

}  // namespace shadekiln
