// The kernel behind ModelKernel. Tests include this to run models that are not in the list.
#pragma once

#include "kernels/eval/model_kernels.h"
#include "kernels/exec/launch.h"

namespace shadekiln {

template <class Model, ModelFunction Function, class T>
SK_HD inline Vec3<T> call_model(const ParametersOf<Model, T>& p, const Vec3<T>& first,
                                const Vec3<T>& second) {
  if constexpr (Function == ModelFunction::kEval) return Model::eval(p, first, second);
  else if constexpr (Function == ModelFunction::kSample) return Model::sample(p, second, first);
  else if constexpr (Function == ModelFunction::kPdf) return Vec3<T>(Model::pdf(p, first, second));
  else return Vec3<T>(Model::distribution(p, first));
}

/// Each lane takes `Width` neighbouring scalars from every plane, several times over. What depends
/// only on the parameters is then done once for them all, and a turn's loads overlap the last one's
/// work.
template <class Model, ModelFunction Function, class T, int Width>
struct StreamModel {
  struct alignas(sizeof(T) * Width) Pack {
    T values[Width];
  };

  struct Inputs {
    Pack a[3];
    Pack b[3];
  };

  static constexpr int kBlocksPerMultiprocessor = std::same_as<T, float> ? 3 : 1;
  static constexpr size_t kTurns = 8;
  static constexpr size_t kGroup = 256;  ///< Lanes whose packs lie side by side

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
    for (int i = 0; i < Width; ++i) {
      const Vec3<T> value = call_model<Model, Function, T>(
          parameters, {a[0].values[i], a[1].values[i], a[2].values[i]},
          {b[0].values[i], b[1].values[i], b[2].values[i]});
      out[0].values[i] = value.x;
      out[1].values[i] = value.y;
      out[2].values[i] = value.z;
    }
    for (int axis = 0; axis < 3; ++axis) result[axis * packs + index] = out[axis];
  }
};

template <class Model, ModelFunction Function, class T, int Width = 1>
void stream_model(const Executor& executor, const ModelCall& call) {
  using Kernel = StreamModel<Model, Function, T, Width>;
  using Pack = typename Kernel::Pack;
  const size_t packs = call.result.stride / Width / (std::same_as<T, Half2> ? 2 : 1);
  launch_each(
      executor, divide_rounding_up(packs, Kernel::kGroup * Kernel::kTurns) * Kernel::kGroup,
      Kernel{read_parameters<Model, T>(call.arguments.slots, call.arguments.table),
             static_cast<const Pack*>(call.first.data), static_cast<const Pack*>(call.second.data),
             static_cast<Pack*>(call.result.data), packs});
}

template <class Model>
void run_model(const Executor& executor, const ModelCall& call) {
  with_scalar(call.precision, [&]<class T>(T /*scalar*/) {
    switch (call.function) {
      case ModelFunction::kEval:
        stream_model<Model, ModelFunction::kEval, Packed<T>, 8 / sizeof(Packed<T>)>(executor, call);
        break;
      case ModelFunction::kSample:
        stream_model<Model, ModelFunction::kSample, T>(executor, call);
        break;
      case ModelFunction::kPdf: stream_model<Model, ModelFunction::kPdf, T>(executor, call); break;
      case ModelFunction::kDistribution:
        if constexpr (HasDistribution<Model>)
          stream_model<Model, ModelFunction::kDistribution, T>(executor, call);
        break;
    }
  });
}

}  // namespace shadekiln
