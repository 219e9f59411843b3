// The kernel behind ModelKernel. Tests include this to run models that are not in the list.
#pragma once

#include "kernels/eval/model_kernels.h"
#include "kernels/exec/launch.h"

namespace shadekiln {

template <class Model, class T>
SK_HD inline Vec3<T> sample_or_density(ModelFunction function, const ParametersOf<Model, T>& p,
                                       const Vec3<T>& first, const Vec3<T>& second) {
  if constexpr (HasDistribution<Model>) {
    if (function == ModelFunction::kDistribution) return Vec3<T>(Model::distribution(p, first));
  }
  return function == ModelFunction::kSample ? Model::sample(p, second, first)
                                            : Vec3<T>(Model::pdf(p, first, second));
}

/// Each lane takes `kWidth` neighbouring scalars from every plane, several times over. What depends
/// only on the parameters is then done once for them all, and a turn's loads overlap the last one's
/// work. `eval` has a kernel of its own, and the other functions share one.
template <class Model, bool IsEval, class T>
struct StreamModel {
  static constexpr int kWidth = IsEval ? 8 / sizeof(T) : 1;

  struct alignas(sizeof(T) * kWidth) Pack {
    T values[kWidth];
  };

  struct Inputs {
    Pack a[3];
    Pack b[3];
  };

  static constexpr int kBlocksPerMultiprocessor = std::same_as<T, float> ? 3 : 1;
  static constexpr size_t kTurns = 8;
  static constexpr size_t kGroup = 256;  ///< Lanes whose packs lie side by side

  ModelFunction function;
  ParametersOf<Model, T> parameters;
  const Pack* first;
  const Pack* second;
  Pack* result;
  size_t packs;  ///< In one plane

  SK_HD void operator()(size_t lane) const {
    size_t index = lane / kGroup * kGroup * kTurns + lane % kGroup;
    const size_t end = min(index + kGroup * kTurns, packs);
    if (index >= end) return;
    Inputs next = read(index);
    SK_NO_UNROLL
    for (; index < end; index += kGroup) {
      const Inputs inputs = next;
      if (index + kGroup < end) next = read(index + kGroup);
      write(index, inputs.a, inputs.b);
    }
  }

  [[nodiscard]] SK_HD Inputs read(size_t index) const {
    Inputs inputs;
    for (int axis = 0; axis < 3; ++axis) {
      inputs.a[axis] = first[axis * packs + index];
      inputs.b[axis] = second[axis * packs + index];
    }
    return inputs;
  }

  SK_HD void write(size_t index, const Pack* a, const Pack* b) const {
    Pack out[3];
    SK_UNROLL
    for (int i = 0; i < kWidth; ++i) {
      const Vec3<T> x(a[0].values[i], a[1].values[i], a[2].values[i]);
      const Vec3<T> y(b[0].values[i], b[1].values[i], b[2].values[i]);
      Vec3<T> value;
      if constexpr (IsEval) value = Model::eval(parameters, x, y);
      else value = sample_or_density<Model>(function, parameters, x, y);
      out[0].values[i] = value.x;
      out[1].values[i] = value.y;
      out[2].values[i] = value.z;
    }
    for (int axis = 0; axis < 3; ++axis) result[axis * packs + index] = out[axis];
  }
};

template <class Model, bool IsEval, class T>
void stream_model(const Executor& executor, const ModelCall& call) {
  using Kernel = StreamModel<Model, IsEval, T>;
  using Pack = typename Kernel::Pack;
  const size_t packs = call.result.stride / Kernel::kWidth / (std::same_as<T, Half2> ? 2 : 1);
  launch_each(
      executor, divide_rounding_up(packs, Kernel::kGroup * Kernel::kTurns) * Kernel::kGroup,
      Kernel{call.function, read_parameters<Model, T>(call.arguments.slots, call.arguments.table),
             static_cast<const Pack*>(call.first.data), static_cast<const Pack*>(call.second.data),
             static_cast<Pack*>(call.result.data), packs});
}

template <class Model>
void run_model(const Executor& executor, const ModelCall& call) {
  with_scalar(call.precision, [&]<class T>(T /*scalar*/) {
    if (call.function == ModelFunction::kEval) stream_model<Model, true, Packed<T>>(executor, call);
    else stream_model<Model, false, T>(executor, call);
  });
}

}  // namespace shadekiln
