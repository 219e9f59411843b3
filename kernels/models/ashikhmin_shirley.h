#pragma once

#include "kernels/models/support/model.h"
#include "kernels/models/terms/fresnel.h"
#include "kernels/models/terms/halfway.h"

namespace shadekiln {

struct AshikhminShirley {
  static constexpr ModelInfo kInfo{
      .name = "ashikhmin_shirley",
      .summary =
          "An anisotropic Phong highlight over a diffuse base that gives up what the highlight "
          "takes.",
      .formula =
          "μl⁺ (28/23 ρ (1 − C) (1 − (1 − μl/2)⁵) (1 − (1 − μv/2)⁵) + √((nu + 1) (nv + 1)) "
          "(n·h)^(nu cos²φ + nv sin²φ) F(C) / (8 (l·h) max(μl, μv))), with φ the azimuth of h",
      .citation = "Ashikhmin and Shirley 2000, An Anisotropic Phong BRDF Model",
      .laws = {.reciprocal = true, .conserves_energy = true},
      .anisotropic = true,
      .dark_from_behind = true,
  };
  static constexpr std::array kParameters{
      kAlbedo, kSpecular.with_meaning("C, the reflectance at normal incidence"), kShininess,
      kAnisotropy.with_meaning(
          "a; the exponent is nu = p (1 − a) along the tangent and nv = p (1 + a) across it")};

  template <class T>
  struct Parameters {
    Rgb<T> albedo;
    Rgb<T> specular;
    T shininess;
    T anisotropy;
  };

  template <class T>
  SK_HD static Rgb<T> eval(const Parameters<T>& p, Vec3<T> l, Vec3<T> v) {
    const Halfway<T> half = halfway(l, v);
    const T geometry = T(0.25) * (l.z / nonzero(max(l.z, v.z))) / nonzero(half.cosine);
    const Rgb<T> specular =
        schlick_reflection(p.specular, half.cosine, finite(geometry), density(p, half.h));
    const T entering = schlick_complement(T(0.5) * l.z) * schlick_complement(T(0.5) * v.z);
    const Rgb<T> diffuse = p.albedo * (T(1) - p.specular) * (T(28 / (23 * kPi)) * entering * l.z);
    return where(l.z > T(0) && v.z > T(0), finite(diffuse + specular));
  }

  template <class T>
  SK_HD static Vec3<T> sample(const Parameters<T>& p, Vec3<T> v, Vec3<T> u) {
    if (!(u.z < share(p, v))) return sample_cosine(Vec2<T>(u));
    const Vec2<T> n = exponents(p);
    const Vec2<T> circle = on_circle(T(1), u.y);
    const Vec2<T> around =
        unit(Vec3<T>(circle.x * sqrt(n.y + T(1)), circle.y * sqrt(n.x + T(1)), T(0)));
    return mirror(v, sample_cosine_power(dot(n, around * around), u.x, around));
  }

  template <class T>
  SK_HD static T pdf(const Parameters<T>& p, Vec3<T> l, Vec3<T> v) {
    const T lobe = mirrored_pdf(l, v, [&](const Vec3<T>& h) { return density(p, h); });
    return mix_pdfs(share(p, v), lobe, cosine_pdf(l));
  }

 private:
  template <class T>
  SK_HD static Vec2<T> exponents(const Parameters<T>& p) {
    return {p.shininess * (T(1) - p.anisotropy), p.shininess * (T(1) + p.anisotropy)};
  }

  /// Of h over the upper hemisphere.
  template <class T>
  SK_HD static T density(const Parameters<T>& p, Vec3<T> h) {
    const Vec2<T> n = exponents(p);
    const Vec2<T> around = unit(Vec3<T>(h.x, h.y, T(0)));
    const T peak = sqrt(n.x + T(1)) * sqrt(n.y + T(1)) * T(kInvPi / 2);
    // The square of half the power does not underflow in f16 while the product is still large.
    const T root = cosine_power(h, T(0.5) * dot(n, around * around));
    return peak * root * root;
  }

  template <class T>
  SK_HD static T share(const Parameters<T>& p, Vec3<T> v) {
    return highlight_share(fresnel_schlick(mean(p.specular), saturate(v.z)),
                           mean(p.albedo * (T(1) - p.specular)));
  }
};

}  // namespace shadekiln
