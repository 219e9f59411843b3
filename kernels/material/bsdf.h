// A material as the path tracer uses it: evaluated and sampled, whichever model it names.
#pragma once

#include "kernels/material/material.h"
#include "kernels/models/support/model_list.h"

namespace shadekiln {

/// A material at one point, for one viewer. Directions are in the local frame.
struct Bsdf {
  const Material* material;
  const Slot<float>* slots;
  Vec3f view;
};

struct Response {
  Rgbf value;
  float pdf;
};

struct Scattered {
  Vec3f direction;
  bool is_delta = false;  ///< The surface is perfectly smooth, and has no eval and no pdf.
  Rgbf delta_weight{0};
};

/// A model that would gain energy bounces as Lambert, so half of its samples are Lambert's.
inline constexpr float kLambertShare = 0.5F;

template <class T>
SK_HD SK_NOINLINE Rgbf evaluate_in(Bsdf bsdf, Vec3f l) {
  Rgbf value(0);
  AllModels::visit(bsdf.material->model, [&]<class Model>(Model /*model*/) {
    value = Rgbf(Model::eval(read_parameters<Model, T>(bsdf.slots, bsdf.material->table),
                             Vec3<T>(l), Vec3<T>(bsdf.view)));
  });
  return value;
}

/// In f32.
SK_HD SK_NOINLINE inline Response respond(Bsdf bsdf, Vec3f l) {
  Response response{Rgbf(0), 0};
  AllModels::visit(bsdf.material->model, [&]<class Model>(Model /*model*/) {
    const auto p = read_parameters<Model, float>(bsdf.slots, bsdf.material->table);
    response = {Model::eval(p, l, bsdf.view), Model::pdf(p, l, bsdf.view)};
  });
  if (bsdf.material->bounces_as_lambert)
    response.pdf = mix_pdfs(kLambertShare, cosine_pdf(l), response.pdf);
  return response;
}

/// The value is computed at `precision`; directions are always drawn in f32.
SK_HD inline Response respond(const Bsdf& bsdf, const Vec3f& l, Precision precision) {
  Response response = respond(bsdf, l);
  if (precision == Precision::kF64) response.value = evaluate_in<double>(bsdf, l);
  if (precision == Precision::kF16) response.value = evaluate_in<Half>(bsdf, l);
  return response;
}

SK_HD SK_NOINLINE inline Scattered scatter(Bsdf bsdf, Vec3f u) {
  if (bsdf.material->bounces_as_lambert) {
    if (u.z < kLambertShare) return {sample_cosine(Vec2f(u))};
    u.z = (u.z - kLambertShare) / (1 - kLambertShare);
  }
  Scattered result{Vec3f(0)};
  AllModels::visit(bsdf.material->model, [&]<class Model>(Model /*model*/) {
    const auto p = read_parameters<Model, float>(bsdf.slots, bsdf.material->table);
    result.direction = Model::sample(p, bsdf.view, u);
    if constexpr (HasDeltaLobes<Model>) {
      result.is_delta = Model::is_delta(p);
      if (result.is_delta)
        result.delta_weight = Model::delta_weight(p, result.direction, bsdf.view);
    }
  });
  return result;
}

}  // namespace shadekiln
