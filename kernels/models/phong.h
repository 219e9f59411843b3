#pragma once

#include "kernels/math/basis.h"
#include "kernels/models/support/model.h"

namespace shadekiln {

struct Phong {
  static constexpr ModelInfo kInfo{
      .name = "phong",
      .summary = "Lambert plus a highlight around the mirror direction.",
      .formula = "ρ μl⁺ + C ((r·v)⁺)^p [μl > 0], with r = 2 μl n − l",
      .citation = "Phong 1975, Illumination for Computer Generated Pictures",
  };
  static constexpr std::array kParameters{
      kAlbedo, kSpecular, kShininess,
      as_published("exponent p/4, C × C.red for C, and no [μl > 0]")};

  template <class T>
  struct Parameters {
    Rgb<T> albedo;
    Rgb<T> specular;
    T shininess;
    bool as_published;
  };

  template <class T>
  SK_HD static Rgb<T> eval(const Parameters<T>& p, Vec3<T> l, Vec3<T> v) {
    const T lobe = highlight(exponent(p), l, v);
    const Rgb<T> specular =
        p.specular * (p.as_published ? p.specular.x * lobe : where(l.z > T(0), lobe));
    return (p.albedo * positive(l.z) + specular) * T(kInvPi);
  }

  template <class T>
  SK_HD static Vec3<T> sample(const Parameters<T>& p, Vec3<T> v, Vec3<T> u) {
    if (!(u.z < share(p))) return sample_wrapped(Vec2<T>(u));
    return Basis<T>::about(mirrored(v))
        .to_world(sample_cosine_power(sampled_exponent(p), u.x, on_circle(T(1), u.y)));
  }

  template <class T>
  SK_HD static T pdf(const Parameters<T>& p, Vec3<T> l, Vec3<T> v) {
    const T lobe = cosine_power_pdf(Basis<T>::about(mirrored(v)).to_local(l), sampled_exponent(p));
    return mix_pdfs(share(p), lobe, wrapped_pdf(l));
  }

 private:
  template <class T>
  SK_HD static Vec3<T> mirrored(Vec3<T> w) {
    return {-w.x, -w.y, w.z};
  }

  template <class T>
  SK_HD static T exponent(const Parameters<T>& p) {
    return p.as_published ? p.shininess * T(0.25) : p.shininess;
  }

  /// From 1 up, the sampled lobe fades to its edge instead of ending in a step.
  template <class T>
  SK_HD static T sampled_exponent(const Parameters<T>& p) {
    return max(exponent(p), T(1));
  }

  template <class T>
  SK_HD static T highlight(T exponent, Vec3<T> l, Vec3<T> v) {
    const T cosine = dot(mirrored(l), v);
    // sin² from the chord between r and v, which stays accurate as they meet.
    const Vec3<T> chord = mirrored(l) - v;
    const T versine = T(0.5) * dot(chord, chord);
    return cosine_power(cosine, select(cosine > T(0), versine * (T(2) - versine), T(1)), exponent);
  }

  /// Never 1: with p = 0 the highlight reaches where its lobe does not.
  template <class T>
  SK_HD static T share(const Parameters<T>& p) {
    return min(highlight_share(mean(p.specular) * T(2) / (exponent(p) + T(1)), mean(p.albedo)),
               T(0.9));
  }
};

}  // namespace shadekiln
