#pragma once

#include "kernels/models/support/model.h"
#include "kernels/models/terms/fresnel.h"
#include "kernels/models/terms/ggx_terms.h"

namespace shadekiln {

struct Ggx {
  static constexpr ModelInfo kInfo{
      .name = "ggx",
      .summary =
          "A rough metal: GGX normals, height-correlated masking and Schlick's Fresnel term.",
      .formula = "π D V F(C) μl⁺",
      .citation = "Walter et al. 2007; Heitz 2014, Understanding the Masking-Shadowing Function",
      .laws = {.reciprocal = true, .conserves_energy = true},
      .dark_from_behind = true,
  };
  static constexpr std::array kParameters{
      kSpecular.with_default(1).with_meaning("C, the reflectance at normal incidence"), kRoughness};

  template <class T>
  struct Parameters {
    Rgb<T> specular;
    T roughness;
  };

  template <class T>
  SK_HD static T distribution(const Parameters<T>& p, Vec3<T> h) {
    return ggx_distribution(alpha_from_roughness(p.roughness), h);
  }

  template <class T>
  SK_HD static Rgb<T> eval(const Parameters<T>& p, Vec3<T> l, Vec3<T> v) {
    const Halfway<T> half = halfway(l, v);
    const T visibility = ggx_visibility_cosine(alpha_from_roughness(p.roughness), l, v);
    return finite(schlick_reflection(p.specular, half.cosine, visibility, distribution(p, half.h)));
  }

  template <class T>
  SK_HD static Vec3<T> sample(const Parameters<T>& p, Vec3<T> v, Vec3<T> u) {
    return ggx_lobe(p.roughness).sample(v, Vec2<T>(u));
  }

  template <class T>
  SK_HD static T pdf(const Parameters<T>& p, Vec3<T> l, Vec3<T> v) {
    return ggx_lobe(p.roughness).pdf(l, v);
  }
};

}  // namespace shadekiln
