// A material at one point and for one viewer, prepared once for all the directions that are asked
// of it.
#pragma once

#include "kernels/material/material.h"

namespace shadekiln {

struct BsdfEval {
  Rgbf value;  ///< With the cosine
  float pdf;
};

struct BsdfSample {
  Vec3f direction{0};
  Rgbf weight{0};         ///< Value over pdf: for light that comes straight from a light
  Rgbf bounce_weight{0};  ///< For other light. It differs for a model that gains energy.
  float pdf = 0;          ///< 0 if the lobe is perfectly smooth
};

template <class Model>
inline constexpr int kAlbedoSlot = slot_of<Model>("albedo");

/// A model's eval at a precision that is known only at run time.
template <class Model>
SK_HD SK_NOINLINE Rgbf eval_at(Precision precision, const Material& material,
                               const Slot<float>* slots, Vec3f l, Vec3f view) {
  const auto eval = [&]<class T>(T /*scalar*/) {
    return Rgbf(
        Model::eval(read_parameters<Model, T>(slots, material.table), Vec3<T>(l), Vec3<T>(view)));
  };
  return precision == Precision::kF64   ? eval(double{})
         : precision == Precision::kF16 ? eval(Half{})
                                        : eval(float{});
}

/// Wraps a model's eval, sample and pdf. Directions are in the local frame, and always drawn in
/// f32. Values in the other two precisions, which few jobs ask for, share one slower form.
template <class Model, bool InF32>
class Bsdf {
 public:
  /// `slots` holds the material's values at the point, and must outlive this.
  SK_HD Bsdf(const Material& material, const Slot<float>* slots, const Vec3f& view,
             Precision precision)
      : material_(material),
        slots_(InF32 ? nullptr : slots),
        parameters_(read_parameters<Model, float>(slots, material.table)),
        view_(view),
        albedo_(kAlbedoSlot<Model> < 0 ? Rgbf(kDefaultAlbedo) : slots[max(kAlbedoSlot<Model>, 0)]),
        bounces_as_lambert_(!kBouncesAsItself && material.bounces_as_lambert),
        precision_(precision) {}

  [[nodiscard]] SK_HD Rgbf eval(const Vec3f& l) const {
    if constexpr (InF32) return Model::eval(parameters_, l, view_);
    else return eval_at<Model>(precision_, material_, slots_, l, view_);
  }

  [[nodiscard]] SK_HD BsdfEval eval_pdf(const Vec3f& l) const {
    const float pdf = Model::pdf(parameters_, l, view_);
    return {eval(l), bounces_as_lambert_ ? mix_pdfs(kLambertShare, cosine_pdf(l), pdf) : pdf};
  }

  /// Its weights are 0 if it found no direction.
  [[nodiscard]] SK_HD BsdfSample sample(Vec3f u) const {
    const bool by_cosine = bounces_as_lambert_ && u.z < kLambertShare;
    if (bounces_as_lambert_) u.z = (u.z - kLambertShare) / (1 - kLambertShare);
    const Vec3f l = by_cosine ? sample_cosine(Vec2f(u)) : Model::sample(parameters_, view_, u);
    if constexpr (HasDeltaLobes<Model>) {
      if (!by_cosine && Model::is_delta(parameters_)) {
        const Rgbf weight = Model::delta_weight(parameters_, l, view_);
        return {l, weight, weight, 0};
      }
    }
    const BsdfEval found = eval_pdf(l);
    if (!(found.pdf > 0)) return {};
    const float inverse_pdf = 1 / found.pdf;
    const Rgbf weight = found.value * inverse_pdf;
    return {l, weight, bounces_as_lambert_ ? albedo_ * (cosine_pdf(l) * inverse_pdf) : weight,
            found.pdf};
  }

 private:
  static constexpr bool kBouncesAsItself =
      Model::kInfo.gain_is_small ||
      (Model::kInfo.laws.conserves_energy &&
       !requires(ParametersOf<Model, double> p) { Model::within_energy_bound(p); });
  /// A model that would gain energy bounces as Lambert, so half of its samples are Lambert's.
  static constexpr float kLambertShare = 0.5F;

  const Material& material_;
  const Slot<float>* slots_;  ///< Null in f32: a pointer to them would keep them out of registers.
  ParametersOf<Model, float> parameters_;
  Vec3f view_;
  Rgbf albedo_;
  bool bounces_as_lambert_;
  Precision precision_;
};

}  // namespace shadekiln
