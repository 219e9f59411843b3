#pragma once

#include "kernels/models/support/model.h"
#include "kernels/models/terms/halfway.h"

namespace shadekiln {

struct AnisoSine {
  static constexpr ModelInfo kInfo{
      .name = "aniso_sine",
      .summary = "Lambert plus a ring of highlight: brushed metal, hair, discs.",
      .formula = "ρ μl⁺ + C sat(k w^(128 g)) [μl > 0], with w = sin(π (normalize(n + a)·h + o))⁺",
      .citation = "A Unity tutorial shader",
      .anisotropic = true,
  };
  static constexpr std::array kParameters{
      kAlbedo,
      kSpecular,
      number("amount", 0.5, 0, 10, "k, the ring's strength"),
      number("gloss", 0.5, 0, 1, "g, the ring's sharpness"),
      number("offset", -0.2, -1, 1, "o, which moves the ring"),
      Parameter{"direction",
                ParameterKind::kDirection,
                "a, which tilts the ring; a texture is decoded as 2 × texel − 1",
                {},
                -10,
                10},
      Parameter{"direction_space", ParameterKind::kSpace,
                "the axes that a is given in; the tutorial uses the world's"},
      as_published("no [μl > 0]")};

  template <class T>
  struct Parameters {
    Rgb<T> albedo;
    Rgb<T> specular;
    T amount;
    T gloss;
    T offset;
    Vec3<T> direction;
    bool direction_was_in_world_space;
    bool as_published;
  };

  template <class T>
  SK_HD static Rgb<T> eval(const Parameters<T>& p, Vec3<T> l, Vec3<T> v) {
    const Vec3<T> axis = unit(p.direction + Vec3<T>(0, 0, 1));
    const Vec3<T> h = halfway(l, v).h;
    const T cosine = dot(axis, h);
    // Near ±1 the cosine lacks the digits that the power needs. There the phase is counted from
    // that end, by the chord to it, which shifts it by half a turn.
    const auto near_axis = abs(cosine) > T(0.5);
    const T end = select(cosine > T(0), T(1), T(-1));
    const Vec3<T> chord = h - axis * end;
    const T phase = p.offset + select(near_axis, T(-0.5) * end * dot(chord, chord), cosine);
    const T w = select(near_axis, -sin_pi(phase), sin_pi(phase));
    const T ring = saturate(p.amount * cosine_power(w, square(cos_pi(phase)), T(128) * p.gloss));
    const T lit_ring = p.as_published ? ring : where(l.z > T(0), ring);
    return (p.albedo * positive(l.z) + p.specular * lit_ring) * T(kInvPi);
  }

  // The ring does not fade at the horizon, where cosine sampling would starve it.
  template <class T>
  SK_HD static Vec3<T> sample(const Parameters<T>& p, Vec3<T> /*v*/, Vec3<T> u) {
    return p.as_published ? sample_wrapped(Vec2<T>(u)) : sample_uniform_hemisphere(Vec2<T>(u));
  }

  template <class T>
  SK_HD static T pdf(const Parameters<T>& p, Vec3<T> l, Vec3<T> /*v*/) {
    return p.as_published ? wrapped_pdf(l) : uniform_hemisphere_pdf(l);
  }
};

}  // namespace shadekiln
