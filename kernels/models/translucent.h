#pragma once

#include "kernels/models/wrap.h"

namespace shadekiln {

struct Translucent : SphereSampled {
  static constexpr ModelInfo kInfo{
      .name = "translucent",
      .summary = "Light that fades with the distance it travels through the object.",
      .formula = "ρ ((1 − t) W⁺ + t exp(−σ s)), with W as in `wrap`",
      .citation = "Green 2004, GPU Gems, chapter 16",
      .subsurface = Subsurface::kAbsorption,
  };
  static constexpr std::array kParameters{
      kAlbedo,
      number("translucency", 0.5, 0, 1, "t, the share of the light that goes through"),
      coefficient("extinction", {2, 4, 8}, "σ, per scene unit"),
      kWrap.with_default(0),
      Parameter{.name = "thickness",
                .kind = ParameterKind::kChoice,
                .meaning = "how s is found; `depth_map` counts gaps as material",
                .choices = {"traced", "depth_map"}},
      Parameter{"ramp", ParameterKind::kTable,
                "`baked`, or an sRGB image that replaces exp(−σ s), with s = 0 at its left edge"},
      number("ramp_length", 1, 0, 1e9, "s at the ramp's right edge"),
      Parameter{.name = "path_length",
                .kind = ParameterKind::kNumber,
                .meaning = "s; a render measures it, so only `eval` takes it",
                .fallback = {0.25, 0.25, 0.25},
                .high = 1000,
                .measured = true}};

  template <class T>
  struct Parameters {
    Rgb<T> albedo;
    T translucency;
    Rgb<T> extinction;
    T wrap;
    bool uses_depth_map;
    Table ramp;
    T ramp_length;
    T path_length;
  };

  template <class T>
  SK_HD static Rgb<T> eval(const Parameters<T>& p, Vec3<T> l, Vec3<T> /*v*/) {
    const T reflected = (T(1) - p.translucency) * positive(wrapped_cosine(l.z, p.wrap));
    const Rgb<T> through = p.ramp.empty() ? transmittance(p, p.path_length) : look_up(p);
    return p.albedo * (through * p.translucency + reflected) * T(kInvPi);
  }

  /// Leaves the slots with the light of one term: t becomes 0 or 1, and ρ takes that term's share.
  /// A render finds the light that goes through apart from the rest.
  SK_HD static void keep_one_term(Slot<float>* slots, bool through) {
    constexpr int kColor = slot_of<Translucent>("albedo");
    constexpr int kShare = slot_of<Translucent>("translucency");
    slots[kColor] *= through ? slots[kShare].x : 1 - slots[kShare].x;
    slots[kShare].x = through ? 1 : 0;
  }

  static Vec4<double> bake(const Parameters<double>& p, double u, double /*v*/) {
    return {transmittance(p, p.ramp_length * (u + 1) / 2), 1};
  }

 private:
  template <class T>
  SK_HD static Rgb<T> transmittance(const Parameters<T>& p, T distance) {
    const Rgb<T> depth = finite(p.extinction) * distance;
    return {exp(-depth.x), exp(-depth.y), exp(-depth.z)};
  }

  template <class T>
  SK_HD static Rgb<T> look_up(const Parameters<T>& p) {
    const T u = T(2) * min(p.path_length / nonzero(finite(p.ramp_length)), T(1)) - T(1);
    return {p.ramp.read(0, u, T(1)), p.ramp.read(1, u, T(1)), p.ramp.read(2, u, T(1))};
  }
};

}  // namespace shadekiln
