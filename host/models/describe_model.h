// Makes a model's catalog entry from its type.
#pragma once

#include "host/models/catalog.h"
#include "host/models/wide_half.h"

namespace shadekiln {

template <class Model>
Vec3d reference_eval(const ModelArguments& arguments, const Vec3d& l, const Vec3d& v,
                     Precision precision) {
  const auto in = [&]<class T>(T /*scalar*/) {
    return Vec3d(Model::eval(read_parameters<Model, T>(arguments.slots, arguments.table),
                             Vec3<T>(l), Vec3<T>(v)));
  };
  return precision == Precision::kF16 ? in(WideHalf{}) : in(double{});
}

template <class Model>
ModelEntry describe_model(int index, ModelKernel kernel) {
  using Parameters = ParametersOf<Model, double>;
  ModelEntry entry{Model::kInfo,
                   Model::kParameters,
                   index,
                   kernel,
                   reference_eval<Model>,
                   HasDistribution<Model>,
                   nullptr,
                   [](const ModelArguments&) { return true; },
                   [](const ModelArguments&) { return false; }};
  if constexpr (requires(Parameters p) { Model::bake(p, 0.0, 0.0); }) {
    entry.bake = [](const ModelArguments& arguments, double u, double v) {
      return Model::bake(read_parameters<Model, double>(arguments.slots, {}), u, v);
    };
  }
  if constexpr (requires(Parameters p) { Model::within_energy_bound(p); }) {
    entry.within_energy_bound = [](const ModelArguments& arguments) {
      return Model::within_energy_bound(read_parameters<Model, double>(arguments.slots, {}));
    };
  }
  if constexpr (HasDeltaLobes<Model>) {
    entry.is_delta = [](const ModelArguments& arguments) {
      return Model::is_delta(read_parameters<Model, double>(arguments.slots, {}));
    };
  }
  return entry;
}

}  // namespace shadekiln
