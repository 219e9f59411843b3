#pragma once

#include "kernels/models/support/model.h"
#include "kernels/models/terms/fresnel.h"
#include "kernels/models/terms/ggx_terms.h"

namespace shadekiln {

struct GgxAniso {
  static constexpr ModelInfo kInfo{
      .name = "ggx_aniso",
      .summary = "Brushed metal: `ggx` with one roughness along the tangent and another across it.",
      .formula = "π D V F(C) μl⁺, with D = 1 / (π αx αy (hx²/αx² + hy²/αy² + hz²)²)",
      .citation = "Heitz 2014, Understanding the Masking-Shadowing Function",
      .laws = {.reciprocal = true, .conserves_energy = true},
      .anisotropic = true,
      .dark_from_behind = true,
  };
  static constexpr std::array kParameters{
      kSpecular.with_default(1).with_meaning("C, the reflectance at normal incidence"), kRoughness,
      kAnisotropy};

  template <class T>
  struct Parameters {
    Rgb<T> specular;
    T roughness;
    T anisotropy;
  };

  template <class T>
  SK_HD static T distribution(const Parameters<T>& p, Vec3<T> h) {
    return ggx_distribution(lobe(p).alpha, h);
  }

  template <class T>
  SK_HD static Rgb<T> eval(const Parameters<T>& p, Vec3<T> l, Vec3<T> v) {
    const Halfway<T> half = halfway(l, v);
    const T visibility = ggx_visibility_cosine(lobe(p).alpha, l, v);
    return finite(schlick_reflection(p.specular, half.cosine, visibility, distribution(p, half.h)));
  }

  template <class T>
  SK_HD static Vec3<T> sample(const Parameters<T>& p, Vec3<T> v, Vec3<T> u) {
    return lobe(p).sample(v, Vec2<T>(u));
  }

  template <class T>
  SK_HD static T pdf(const Parameters<T>& p, Vec3<T> l, Vec3<T> v) {
    return lobe(p).pdf(l, v);
  }

 private:
  template <class T>
  SK_HD static GgxLobe<T> lobe(const Parameters<T>& p) {
    return {alphas_from_roughness(p.roughness, p.anisotropy)};
  }
};

}  // namespace shadekiln
