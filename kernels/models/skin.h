#pragma once

#include "kernels/models/support/model.h"
#include "kernels/models/terms/blinn_lobe.h"
#include "kernels/models/wrap.h"

namespace shadekiln {

struct Skin {
  static constexpr ModelInfo kInfo{
      .name = "skin",
      .summary =
          "Wrapped light with a red band at the terminator and a highlight, by formula or from a "
          "table.",
      .formula =
          "ρ (W⁺ + T ramp(0, b, W) ramp(2b, b, W)) + C ((n·h)⁺)^p [W > 0]; "
          "with a table, ρ × rgb + C × alpha",
      .citation = "Green 2004, GPU Gems, chapter 16",
  };
  static constexpr std::array kParameters{
      kAlbedo,
      kSpecular,
      kShininess.with_default(40),
      kWrap.with_default(0.2),
      number("scatter_width", 0.3, 0, 1, "b, the width of the band"),
      color("scatter_color", {0.15, 0, 0}, "T, the colour of the band"),
      Parameter{"lut", ParameterKind::kTable,
                "`baked`, or an RGBA image with μl from −1 at the left to 1 at the right and n·h "
                "from −1 at the bottom to 1 at the top"}};

  template <class T>
  struct Parameters {
    Rgb<T> albedo;
    Rgb<T> specular;
    T shininess;
    T wrap;
    T scatter_width;
    Rgb<T> scatter_color;
    Table lut;
  };

  template <class T>
  SK_HD static Rgb<T> eval(const Parameters<T>& p, Vec3<T> l, Vec3<T> v) {
    const Vec3<T> h = halfway(l, v).h;
    const Vec4<T> terms = p.lut.empty() ? formula(p, l.z, h) : look_up(p.lut, l.z, h);
    return (p.albedo * Rgb<T>(terms) + p.specular * terms.w) * T(kInvPi);
  }

  static Vec4<double> bake(const Parameters<double>& p, double cosine, double halfway_cosine) {
    return formula(p, cosine, direction_at_height(halfway_cosine, 0.0));
  }

  template <class T>
  SK_HD static Vec3<T> sample(const Parameters<T>& p, Vec3<T> v, Vec3<T> u) {
    return u.z < share(p) ? BlinnLobe<T>{p.shininess}.sample(v, Vec2<T>(u))
                          : sample_wrapped(Vec2<T>(u));
  }

  template <class T>
  SK_HD static T pdf(const Parameters<T>& p, Vec3<T> l, Vec3<T> v) {
    return mix_pdfs(share(p), BlinnLobe<T>{p.shininess}.pdf(l, v), wrapped_pdf(l));
  }

 private:
  template <class T>
  SK_HD static T ramp(T x) {
    const T t = saturate(x);
    return square(t) * (T(3) - T(2) * t);
  }

  /// The diffuse term in rgb and the highlight in alpha.
  template <class T>
  SK_HD static Vec4<T> formula(const Parameters<T>& p, T cosine, Vec3<T> h) {
    const T wrapped = wrapped_cosine(cosine, p.wrap);
    const T across_band = wrapped / nonzero(p.scatter_width);
    const T band = where(p.scatter_width > T(0), ramp(across_band) * ramp(T(2) - across_band));
    return {p.scatter_color * band + positive(wrapped),
            where(wrapped > T(0), cosine_power(h, p.shininess))};
  }

  template <class T>
  SK_HD static Vec4<T> look_up(const Table& lut, T cosine, Vec3<T> h) {
    const T drop = select(h.z > T(0), (square(h.x) + square(h.y)) / (T(1) + abs(h.z)), T(1) - h.z);
    return {lut.read(0, cosine, drop), lut.read(1, cosine, drop), lut.read(2, cosine, drop),
            lut.read(3, cosine, drop)};
  }

  /// Never 1: an artist's table may hold light anywhere.
  template <class T>
  SK_HD static T share(const Parameters<T>& p) {
    const T highlight = mean(p.specular) * BlinnLobe<T>{p.shininess}.albedo();
    return min(highlight_share(highlight, mean(p.albedo)), T(0.9));
  }
};

}  // namespace shadekiln
