#pragma once

#include "kernels/models/support/model.h"
#include "kernels/models/terms/ggx_terms.h"

namespace shadekiln {

struct GgxNdf {
  static constexpr ModelInfo kInfo{
      .name = "ggx_ndf",
      .summary = "The GGX distribution of normals shown alone, with no masking or Fresnel term.",
      .formula = "D [μl > 0]",
      .citation = "Walter et al. 2007, Microfacet Models for Refraction through Rough Surfaces",
  };
  static constexpr std::array kParameters{
      kRoughness,
      as_published("α = max(roughness, 0.001) unsquared, μv for n·h in k, no [μl > 0], and "
                   "D = min((k k)/π, 65504) at every precision")};

  template <class T>
  struct Parameters {
    T roughness;
    bool as_published;
  };

  template <class T>
  SK_HD static T distribution(const Parameters<T>& p, Vec3<T> h) {
    return ggx_distribution(alpha(p), h);
  }

  template <class T>
  SK_HD static Rgb<T> eval(const Parameters<T>& p, Vec3<T> l, Vec3<T> v) {
    const Vec3<T> h = halfway(l, v).h;
    if (p.as_published) {
      const T k = ggx_k(alpha(p), h.x, h.y, v.z);
      return Rgb<T>(min(overflowing(k * k) * T(kInvPi), T(65504)) * T(kInvPi));
    }
    return Rgb<T>(where(l.z > T(0), distribution(p, h) * T(kInvPi)));
  }

  template <class T>
  SK_HD static Vec3<T> sample(const Parameters<T>& p, Vec3<T> v, Vec3<T> u) {
    return u.z < share(p) ? GgxLobe<T>{Vec2<T>(alpha(p))}.sample(v, Vec2<T>(u))
                          : sample_wrapped(Vec2<T>(u));
  }

  template <class T>
  SK_HD static T pdf(const Parameters<T>& p, Vec3<T> l, Vec3<T> v) {
    return mix_pdfs(share(p), GgxLobe<T>{Vec2<T>(alpha(p))}.pdf(l, v), wrapped_pdf(l));
  }

 private:
  template <class T>
  SK_HD static T alpha(const Parameters<T>& p) {
    return p.as_published ? max(p.roughness, T(0.001)) : alpha_from_roughness(p.roughness);
  }

  /// The published form also shines where no visible normal sends light.
  template <class T>
  SK_HD static T share(const Parameters<T>& p) {
    return T(p.as_published ? 0.75F : 1.0F);
  }
};

}  // namespace shadekiln
