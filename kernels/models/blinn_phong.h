#pragma once

#include "kernels/models/support/model.h"
#include "kernels/models/terms/blinn_lobe.h"

namespace shadekiln {

struct BlinnPhong {
  static constexpr ModelInfo kInfo{
      .name = "blinn_phong",
      .summary = "Lambert plus a highlight around the halfway vector.",
      .formula = "ρ μl⁺ + C ((n·h)⁺)^p [μl > 0]",
      .citation = "Blinn 1977, Models of Light Reflection for Computer Synthesized Pictures",
  };
  static constexpr std::array kParameters{kAlbedo, kSpecular, kShininess,
                                          as_published("C × C.red for C, and no [μl > 0]")};

  template <class T>
  struct Parameters {
    Rgb<T> albedo;
    Rgb<T> specular;
    T shininess;
    bool as_published;
  };

  template <class T>
  SK_HD static Rgb<T> eval(const Parameters<T>& p, Vec3<T> l, Vec3<T> v) {
    const T lobe = cosine_power(halfway(l, v).h, p.shininess);
    const Rgb<T> specular =
        p.specular * (p.as_published ? p.specular.x * lobe : where(l.z > T(0), lobe));
    return (p.albedo * positive(l.z) + specular) * T(kInvPi);
  }

  template <class T>
  SK_HD static Vec3<T> sample(const Parameters<T>& p, Vec3<T> v, Vec3<T> u) {
    return u.z < share(p) ? BlinnLobe<T>{p.shininess}.sample(v, Vec2<T>(u))
                          : sample_cosine(Vec2<T>(u));
  }

  template <class T>
  SK_HD static T pdf(const Parameters<T>& p, Vec3<T> l, Vec3<T> v) {
    return mix_pdfs(share(p), BlinnLobe<T>{p.shininess}.pdf(l, v), cosine_pdf(l));
  }

 private:
  template <class T>
  SK_HD static T share(const Parameters<T>& p) {
    return highlight_share(mean(p.specular) * BlinnLobe<T>{p.shininess}.albedo(), mean(p.albedo));
  }
};

}  // namespace shadekiln
