// What a shading model is; docs/adding-a-model.md walks through one.
//
// Directions are unit vectors in the local frame: z is the shading normal and x the tangent; `l`
// points to the light and `v` to the viewer. A model is a stateless struct with:
//
//   kInfo, kParameters  its description and its parameter table
//   Parameters<T>       one field for each row of that table, in the same order
//   eval(p, l, v)       outgoing radiance per unit of irradiance, cosine included. It uses `where`
//                       and `select`, never a branch on a T, so that it also runs on packed halves.
//   sample(p, v, u)     a light direction from three numbers in [0, 1)
//   pdf(p, l, v)        that direction's density, which integrates to 1 over the whole sphere
//
// It may also have `distribution(p, h)`, its microfacet D; `bake(p, u, v)`, one texel of its table;
// and `within_energy_bound(p)`, if it conserves energy for some parameters only. One that can be
// perfectly smooth has `is_delta(p)`; its eval and pdf are then 0, and `delta_weight(p, l, v)`
// weighs a sample.
#pragma once

#include <utility>

#include "kernels/math/sampling.h"
#include "kernels/models/support/parameter.h"
#include "kernels/models/support/table.h"

namespace shadekiln {

/// What a model claims, in its corrected form. Every model must also be finite and non-negative.
struct Laws {
  bool reciprocal = false;
  bool conserves_energy = false;
};

/// How light gets from one point of a surface to another. kernels/subsurface has the transport.
enum class Subsurface : uint8_t { kNone, kAbsorption, kSingleScatter, kDiffusion, kRandomWalk };

struct ModelInfo {
  std::string_view name;
  std::string_view summary;
  std::string_view formula;  ///< S = π × eval, in the notation of docs/models.md
  std::string_view citation;
  Laws laws{};
  /// It may gain energy, but too little for paths to diverge, so it bounces as itself.
  bool gain_is_small = false;
  bool transmits = false;     ///< Light passes through it, and its normal points out of the object.
  bool anisotropic = false;   ///< It depends on the tangent.
  bool emits_albedo = false;  ///< Its albedo is shown as it is, whatever the light.
  Subsurface subsurface = Subsurface::kNone;
  /// It reflects nothing of a light below the horizon, so renderers do not ask.
  bool dark_from_behind = false;
};

/// Whether a render uses its eval, sample and pdf.
constexpr bool reflects_at_its_surface(const ModelInfo& info) {
  return !info.emits_albedo && info.subsurface != Subsurface::kSingleScatter &&
         info.subsurface != Subsurface::kRandomWalk;
}

/// A parameter's value as the host hands it over: numbers and flags are in x.
template <class Storage>
using Slot = Vec3<Storage>;

template <class Model, class T>
using ParametersOf = typename Model::template Parameters<T>;

template <class Model>
concept HasDistribution =
    requires(ParametersOf<Model, float> p) { Model::distribution(p, Vec3f()); };

template <class Model>
concept HasDeltaLobes = requires(ParametersOf<Model, float> p) { Model::is_delta(p); };

template <class Model, size_t Index>
inline constexpr ParameterKind kKindOf = Model::kParameters[Index].kind;

template <class Model>
inline constexpr size_t kParameterCount = Model::kParameters.size();

/// -1 if it has no such parameter.
template <class Model>
consteval int slot_of(std::string_view name) {
  int slot = kParameterCount<Model> - 1;
  while (slot >= 0 && Model::kParameters.at(slot).name != name) --slot;
  return slot;
}

template <class T, ParameterKind Kind, class Storage>
SK_HD inline auto read_slot(const Slot<Storage>& slot, const Table& table) {
  if constexpr (Kind == ParameterKind::kTable) return table;
  else if constexpr (Kind == ParameterKind::kNumber) return T(slot.x);
  else if constexpr (Kind == ParameterKind::kFlag || Kind == ParameterKind::kSpace ||
                     Kind == ParameterKind::kChoice)
    return slot.x > 0;
  else return Vec3<T>(T(slot.x), T(slot.y), T(slot.z));
}

template <class Model, class T, class Storage, size_t... Index>
SK_HD inline ParametersOf<Model, T> read_slots(const Slot<Storage>* slots, const Table& table,
                                               std::index_sequence<Index...> /*indices*/) {
  return {read_slot<T, kKindOf<Model, Index>>(slots[Index], table)...};
}

/// The model's parameters, rounded to T.
template <class Model, class T, class Storage>
SK_HD inline ParametersOf<Model, T> read_parameters(const Slot<Storage>* slots,
                                                    const Table& table) {
  static_assert(kParameterCount<Model> <= kMaxParameters);
  return read_slots<Model, T>(slots, table, std::make_index_sequence<kParameterCount<Model>>{});
}

/// A base for models whose light is spread over the upper hemisphere.
struct CosineSampled {
  template <class Parameters, class T>
  SK_HD static Vec3<T> sample(const Parameters& /*p*/, Vec3<T> /*v*/, Vec3<T> u) {
    return sample_cosine(Vec2<T>(u));
  }

  template <class Parameters, class T>
  SK_HD static T pdf(const Parameters& /*p*/, Vec3<T> l, Vec3<T> /*v*/) {
    return cosine_pdf(l);
  }
};

/// A base for models whose light reaches below the horizon.
struct SphereSampled {
  template <class Parameters, class T>
  SK_HD static Vec3<T> sample(const Parameters& /*p*/, Vec3<T> /*v*/, Vec3<T> u) {
    return sample_wrapped(Vec2<T>(u));
  }

  template <class Parameters, class T>
  SK_HD static T pdf(const Parameters& /*p*/, Vec3<T> l, Vec3<T> /*v*/) {
    return wrapped_pdf(l);
  }
};

/// How often to sample the highlight of a model that also has a diffuse lobe, given what each
/// reflects. Estimates are rough, so a lobe that reflects anything keeps a tenth of the samples.
template <class T>
SK_HD inline T highlight_share(T highlight, T diffuse) {
  return select(diffuse > T(0), clamp(highlight / nonzero(highlight + diffuse), T(0.1), T(0.9)),
                T(1));
}

template <class T>
SK_HD inline T mix_pdfs(T highlight_share, T highlight_pdf, T diffuse_pdf) {
  return highlight_share * finite(highlight_pdf) + (T(1) - highlight_share) * diffuse_pdf;
}

}  // namespace shadekiln
