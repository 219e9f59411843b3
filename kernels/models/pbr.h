#pragma once

#include "kernels/models/support/model.h"
#include "kernels/models/terms/fresnel.h"
#include "kernels/models/terms/ggx_terms.h"

namespace shadekiln {

struct Pbr {
  static constexpr ModelInfo kInfo{
      .name = "pbr",
      .summary =
          "The metallic-roughness material of glTF. It gains a little energy at grazing angles.",
      .formula = "π μl⁺ ((1 − m) ((1 − F(0.04)) ρ/π + F(0.04) D V) + m F(ρ) D V)",
      .citation = "Khronos glTF 2.0 specification, Appendix B",
      .laws = {.reciprocal = true},
      .gain_is_small = true,
      .dark_from_behind = true,
  };
  static constexpr std::array kParameters{
      kAlbedo.with_meaning("ρ, the base colour"), kRoughness,
      number("metallic", 0, 0, 1, "m, from dielectric to metal")};

  template <class T>
  struct Parameters {
    Rgb<T> albedo;
    T roughness;
    T metallic;
  };

  template <class T>
  SK_HD static T distribution(const Parameters<T>& p, Vec3<T> h) {
    return ggx_distribution(alpha_from_roughness(p.roughness), h);
  }

  template <class T>
  SK_HD static Rgb<T> eval(const Parameters<T>& p, Vec3<T> l, Vec3<T> v) {
    const Halfway<T> half = halfway(l, v);
    const T visibility = ggx_visibility_cosine(alpha_from_roughness(p.roughness), l, v);
    const Rgb<T> specular =
        schlick_reflection(reflectance(p), half.cosine, visibility, distribution(p, half.h));
    return finite(p.albedo * (transmitted(p, half.cosine) * positive(l.z) * T(kInvPi)) + specular);
  }

  template <class T>
  SK_HD static Vec3<T> sample(const Parameters<T>& p, Vec3<T> v, Vec3<T> u) {
    return u.z < share(p, v) ? ggx_lobe(p.roughness).sample(v, Vec2<T>(u))
                             : sample_cosine(Vec2<T>(u));
  }

  template <class T>
  SK_HD static T pdf(const Parameters<T>& p, Vec3<T> l, Vec3<T> v) {
    return mix_pdfs(share(p, v), ggx_lobe(p.roughness).pdf(l, v), cosine_pdf(l));
  }

 private:
  static constexpr double kDielectricReflectance = 0.04;  // An index of refraction of 1.5.

  /// Schlick's term is linear in f0, so one term serves both the dielectric and the metal.
  template <class T>
  SK_HD static Rgb<T> reflectance(const Parameters<T>& p) {
    return p.albedo * p.metallic + T(kDielectricReflectance) * (T(1) - p.metallic);
  }

  /// (1 - m) (1 - F(0.04))
  template <class T>
  SK_HD static T transmitted(const Parameters<T>& p, T cosine) {
    return (T(1) - p.metallic) * T(1 - kDielectricReflectance) * schlick_complement(cosine);
  }

  template <class T>
  SK_HD static T share(const Parameters<T>& p, Vec3<T> v) {
    return highlight_share(fresnel_schlick(mean(reflectance(p)), saturate(v.z)),
                           mean(p.albedo) * (T(1) - p.metallic));
  }
};

}  // namespace shadekiln
