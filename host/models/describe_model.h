// Makes a model's catalog entry from its type.
#pragma once

#include "host/models/catalog.h"

namespace shadekiln {

template <class Model>
ModelEntry describe_model(int index, ModelKernel kernel) {
  using Parameters = ParametersOf<Model, double>;
  ModelEntry entry{Model::kInfo,
                   Model::kParameters,
                   index,
                   kernel,
                   HasDistribution<Model>,
                   nullptr,
                   [](const ModelArguments&) { return true; }};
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
  return entry;
}

}  // namespace shadekiln
