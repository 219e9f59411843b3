#pragma once

#include "kernels/models/support/model.h"
#include "kernels/models/terms/beckmann_terms.h"
#include "kernels/models/terms/fresnel.h"

namespace shadekiln {

struct Beckmann {
  static constexpr ModelInfo kInfo{
      .name = "beckmann",
      .summary =
          "The Cook-Torrance highlight: Gaussian slopes, symmetric grooves and the exact Fresnel "
          "term.",
      .formula =
          "π D G F / (4 μv), with D = exp(−tan²θh / α²) / (π α² cos⁴θh), "
          "G = min(1, 2 (n·h) min(μl, μv) / (v·h)), and F that of a dielectric of index (1 + √C) / "
          "(1 − √C)",
      .citation = "Cook and Torrance 1982, A Reflectance Model for Computer Graphics",
      .laws = {.reciprocal = true, .conserves_energy = true},
      .dark_from_behind = true,
  };
  static constexpr std::array kParameters{
      kSpecular.with_meaning("C, the reflectance at normal incidence"), kRoughness};

  template <class T>
  struct Parameters {
    Rgb<T> specular;
    T roughness;
  };

  template <class T>
  SK_HD static T distribution(const Parameters<T>& p, Vec3<T> h) {
    return beckmann_distribution(lobe(p).alpha, h);
  }

  template <class T>
  SK_HD static Rgb<T> eval(const Parameters<T>& p, Vec3<T> l, Vec3<T> v) {
    const Halfway<T> half = halfway(l, v);
    const Rgb<T> fresnel(fresnel_dielectric(p.specular.x, half.cosine),
                         fresnel_dielectric(p.specular.y, half.cosine),
                         fresnel_dielectric(p.specular.z, half.cosine));
    const T geometry = finite(T(0.25) * groove_masking(min(l.z, v.z), half) / nonzero(v.z));
    return where(l.z > T(0) && v.z > T(0), finite(fresnel * geometry * distribution(p, half.h)));
  }

  template <class T>
  SK_HD static Vec3<T> sample(const Parameters<T>& p, Vec3<T> v, Vec3<T> u) {
    return lobe(p).sample(v, u);
  }

  template <class T>
  SK_HD static T pdf(const Parameters<T>& p, Vec3<T> l, Vec3<T> v) {
    return lobe(p).pdf(l, v);
  }

 private:
  template <class T>
  SK_HD static BeckmannLobe<T> lobe(const Parameters<T>& p) {
    return {Vec2<T>(alpha_from_roughness(p.roughness))};
  }
};

}  // namespace shadekiln
