// The list of models as plain data, for host code that has a name and not a type.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "host/base/names.h"
#include "kernels/eval/model_kernels.h"
#include "kernels/integrator/wavefront/shade_kernel.h"

namespace shadekiln {

struct ModelEntry {
  ModelInfo info;
  std::span<const Parameter> parameters;
  int index;  ///< Its position in AllModels
  ModelKernel kernel;
  /// eval in f64 on this thread, with the clamps that the model has by definition at a precision.
  Vec3d (*reference)(const ModelArguments&, const Vec3d& l, const Vec3d& v, Precision);
  bool has_distribution;
  /// One texel of its table, or null if it has none.
  Vec4<double> (*bake)(const ModelArguments&, double u, double v);
  /// Whether its claim to conserve energy covers these parameters.
  bool (*within_energy_bound)(const ModelArguments&);

  /// Whether it is perfectly smooth with these parameters, and so has no eval and no pdf.
  bool (*is_delta)(const ModelArguments&);
  ShadeKernel shade = nullptr;

  [[nodiscard]] std::optional<int> find_slot(std::string_view parameter) const;
  /// With the keys that choose a preset.
  [[nodiscard]] Names parameter_names() const;
  [[nodiscard]] ModelArguments default_arguments() const;
  /// For timing and plotting: the defaults, but rough if they are perfectly smooth.
  [[nodiscard]] ModelArguments typical_arguments() const;
};

const std::vector<ModelEntry>& all_models();
Names model_names();
/// What `{each: all}` sweeps over. The others ask something of the mesh.
Names models_without_passes();
/// Throws InputError.
const ModelEntry& find_model(std::string_view name);

}  // namespace shadekiln
