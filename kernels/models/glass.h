#pragma once

#include "kernels/models/support/model.h"
#include "kernels/models/terms/fresnel.h"
#include "kernels/models/terms/ggx_terms.h"

namespace shadekiln {

/// The normal points out of the glass, so a viewer with μv < 0 is inside it.
struct Glass {
  static constexpr ModelInfo kInfo{
      .name = "glass",
      .summary =
          "A smooth or rough dielectric that refracts, and absorbs inside. It needs `bounces` "
          "above 0.",
      .formula =
          "π D V F μl in reflection; π D G (1 − F) |v·h| |l·h| / (|μv| |v + η l|²) in refraction, "
          "with h along "
          "v + η l, G = 1 / (1 + Λ(l) + Λ(v)) and the exact F; 0 where it is smooth",
      .citation = "Walter et al. 2007, Microfacet Models for Refraction through Rough Surfaces",
      .laws = {.reciprocal = true, .conserves_energy = true},
      .transmits = true,
  };
  static constexpr std::array kParameters{
      number("ior", 1.5, 1.01, 4, "η, the index of refraction"),
      kRoughness.with_default(0).with_meaning(
          "perceptual roughness; α = roughness², and up to 0.05 it is perfectly smooth"),
      Parameter{"absorption",
                ParameterKind::kColor,
                "σ: light inside falls as exp(−σ × distance)",
                {},
                0,
                1e6},
      color("tint", {1, 1, 1}, "a factor on the light that is refracted")};

  template <class T>
  struct Parameters {
    T ior;
    T roughness;
    Rgb<T> absorption;
    Rgb<T> tint;
  };

  template <class T>
  SK_HD static bool is_delta(const Parameters<T>& p) {
    return !(p.roughness > T(kSmooth));
  }

  /// Radiance is compressed into a narrower cone as it enters the denser side.
  template <class T>
  SK_HD static Rgb<T> delta_weight(const Parameters<T>& p, Vec3<T> l, Vec3<T> v) {
    return select(l.z * v.z > T(0), Rgb<T>(1), p.tint * square(Side<T>(p, v).inverse_eta));
  }

  template <class T>
  SK_HD static Rgb<T> eval(const Parameters<T>& p, Vec3<T> light, Vec3<T> view) {
    const Side<T> side(p, view);
    const T alpha = alpha_from_roughness(p.roughness);
    const Vec3<T> v = side.turned(view);
    const Vec3<T> l = side.turned(light);
    const auto reflects = l.z > T(0);
    const Facet<T> facet(l, v, select(reflects, T(1), side.eta));
    const T fresnel =
        side.reflectance(min(select(reflects, T(0.5) * facet.length, facet.to_view), T(1)));
    const T share =
        select(reflects, fresnel, finite(T(4) * (T(1) - fresnel) * facet.refraction_factor()));
    const T visibility = ggx_visibility_cosine(alpha, Vec3<T>(l.x, l.y, abs(l.z)), v);
    return select(reflects, Rgb<T>(T(1)), p.tint) *
           (where(p.roughness > T(kSmooth),
                  finite(finite(share * visibility) * ggx_distribution(alpha, facet.h))));
  }

  template <class T>
  SK_HD static Vec3<T> sample(const Parameters<T>& p, Vec3<T> view, Vec3<T> u) {
    const Side<T> side(p, view);
    const Vec3<T> v = above_horizon(view);
    const Vec3<T> h = is_delta(p)
                          ? Vec3<T>(0, 0, 1)
                          : sample_visible_normal(ggx_lobe(p.roughness).alpha, v, Vec2<T>(u));
    const T cosine = saturate(dot(v, h));
    if (u.z < side.reflectance(cosine)) return side.turned(mirror(v, h));
    const T refracted = sqrt(positive(side.contrast + square(side.inverse_eta * cosine)));
    return side.turned(h * (side.inverse_eta * cosine - refracted) - v * side.inverse_eta);
  }

  /// A steep facet can reflect below the horizon, or refract above it, so both ways count
  /// everywhere.
  template <class T>
  SK_HD static T pdf(const Parameters<T>& p, Vec3<T> light, Vec3<T> view) {
    if (is_delta(p)) return T(0);
    const Side<T> side(p, view);
    const GgxLobe<T> lobe = ggx_lobe(p.roughness);
    const Vec3<T> v = above_horizon(view);
    const Vec3<T> l = side.turned(light);
    const Facet<T> facet(l, v, side.eta);
    const T passes = T(1) - side.reflectance(saturate(facet.to_view));
    const T refracted = finite(passes * facet.refraction_factor() * square(side.eta) /
                               ggx_projected_area(lobe.alpha, v));
    return finite(side.reflectance(halfway(l, v).cosine) * lobe.pdf(l, v) +
                  refracted * ggx_distribution(lobe.alpha, facet.h));
  }

 private:
  /// A sharper lobe could not be told from a smooth surface, and its refraction is too narrow for
  /// f32.
  static constexpr double kSmooth = 0.05;

  /// The boundary as the viewer meets it.
  template <class T>
  struct Side {
    T sign;
    T eta;  ///< The far side's index over the viewer's
    T inverse_eta;
    T contrast;  ///< 1 - 1/η²

    SK_HD Side(const Parameters<T>& p, Vec3<T> view) {
      const auto inside = view.z < T(0);
      const T inverse = T(1) / p.ior;
      const T excess = (p.ior - T(1)) * (p.ior + T(1));
      sign = select(inside, T(-1), T(1));
      eta = select(inside, inverse, p.ior);
      inverse_eta = select(inside, p.ior, inverse);
      contrast = select(inside, -excess, excess * square(inverse));
    }

    /// Into the frame in which the viewer is above the horizon, or back.
    [[nodiscard]] SK_HD Vec3<T> turned(Vec3<T> w) const { return {w.x, w.y, w.z * sign}; }
    [[nodiscard]] SK_HD T reflectance(T cosine) const {
      return fresnel_dielectric(inverse_eta, contrast, cosine);
    }
  };

  /// The facet that turns v into l: by refraction, or with η = 1 by reflection.
  template <class T>
  struct Facet {
    Vec3<T> h;
    T length;  ///< |v + η l|
    T to_view;
    T to_light;

    SK_HD Facet(Vec3<T> l, Vec3<T> v, T eta) {
      const DirectionAndLength<T> sum = direction_and_length(v + l * eta);
      h = select(sum.direction.z < T(0), -sum.direction, sum.direction);
      length = nonzero(sum.length);
      to_view = dot(v, h);
      to_light = -dot(l, h);
    }

    /// |v·h| |l·h| / |v + η l|², or 0 if l and v are not on its opposite sides.
    [[nodiscard]] SK_HD T refraction_factor() const {
      return where(to_view > T(0) && to_light > T(0),
                   finite(finite(to_view / length) * finite(to_light / length)));
    }
  };
};

}  // namespace shadekiln
