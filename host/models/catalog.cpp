#include "host/models/catalog.h"

#include <algorithm>

#include "host/base/error.h"
#include "host/models/describe_model.h"
#include "kernels/models/support/model_list.h"

namespace shadekiln {

std::optional<int> ModelEntry::find_slot(std::string_view parameter) const {
  const auto found = std::ranges::find(parameters, parameter, &Parameter::name);
  if (found == parameters.end()) return std::nullopt;
  return static_cast<int>(found - parameters.begin());
}

Names ModelEntry::parameter_names() const {
  Names names;
  for (const Parameter& parameter : parameters) names.push_back(parameter.name);
  if (info.subsurface != Subsurface::kNone) {
    names.emplace_back("preset");
    if (!find_slot("mm_per_unit")) names.emplace_back("mm_per_unit");
  }
  return names;
}

ModelArguments ModelEntry::default_arguments() const {
  ModelArguments arguments{};
  for (size_t i = 0; i < parameters.size(); ++i) {
    const auto [x, y, z] = parameters[i].fallback;
    arguments.slots[i] = {x, y, z};
  }
  return arguments;
}

ModelArguments ModelEntry::typical_arguments() const {
  ModelArguments arguments = default_arguments();
  const std::optional<int> roughness = find_slot(kRoughness.name);
  if (roughness && is_delta(arguments)) arguments.slots[*roughness] = Vec3d(kRoughness.fallback[0]);
  return arguments;
}

const std::vector<ModelEntry>& all_models() {
  static const std::vector<ModelEntry> models = [] {
    std::vector<ModelEntry> entries;
    AllModels::for_each([&]<class Model>(Model /*model*/) {
      const auto index = static_cast<int>(entries.size());
      entries.push_back(describe_model<Model>(index, run_model<Model>));
      entries.back().shade = shade_stage<Model>;
    });
    return entries;
  }();
  return models;
}

Names model_names() {
  Names names;
  for (const ModelEntry& model : all_models()) names.push_back(model.info.name);
  return names;
}

Names models_without_passes() {
  Names names = model_names();
  std::erase_if(names, [](std::string_view name) {
    return find_model(name).info.subsurface == Subsurface::kDiffusion;
  });
  return names;
}

const ModelEntry& find_model(std::string_view name) {
  return all_models()[index_of_name("model", name, model_names())];
}

}  // namespace shadekiln
