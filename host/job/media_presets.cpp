#include "host/job/media_presets.h"

#include "kernels/models/terms/medium.h"

namespace shadekiln {
namespace {

/// Per millimetre, with g = 0.
struct Preset {
  Vec3d scattering;
  Vec3d absorption;
  double ior;

  /// The rate at which diffused light decays.
  [[nodiscard]] Vec3d decay() const {
    return glm::sqrt(3.0 * absorption * (absorption + scattering));
  }

  /// The standard deviation of the dipole's profile along one axis. A source at depth z gives
  /// exp(−σz) in all, with a variance of z / σ.
  [[nodiscard]] Vec3d deviation() const {
    const Vec3d real = 1.0 / (absorption + scattering);
    const Vec3d mirrored = real * (1 + 4 * internal_reflection(ior) / 3);
    const Vec3d from_real = glm::exp(-decay() * real);
    const Vec3d from_mirrored = glm::exp(-decay() * mirrored);
    return glm::sqrt((real * from_real + mirrored * from_mirrored) / (from_real + from_mirrored) /
                     decay());
  }
};

/// Jensen, Marschner, Levoy and Hanrahan 2001, figure 5.
const std::array<Preset, kPresetNames.size()> kPresets{{
    {{0.74, 0.88, 1.01}, {0.032, 0.17, 0.48}, 1.3},
    {{1.09, 1.59, 1.79}, {0.013, 0.070, 0.145}, 1.3},
    {{2.19, 2.62, 3.00}, {0.0021, 0.0041, 0.0071}, 1.5},
    {{2.55, 3.21, 3.77}, {0.0011, 0.0024, 0.014}, 1.3},
}};

}  // namespace

void apply_preset(const Value& material, const ModelEntry& model, MaterialSpec& spec) {
  const double mm = material.number_or(kMmPerUnit.name, kMmPerUnit.fallback[0],
                                       {kMmPerUnit.low, kMmPerUnit.high});
  const std::optional<Value> name = material.find("preset");
  if (!name || name->text() == "none") return;
  const Preset& preset = kPresets[name->choice("preset", names_in(kPresetNames))];
  const double width = max_component(preset.deviation());
  const std::map<std::string_view, Vec3d> values{{"scattering", preset.scattering * mm},
                                                 {"absorption", preset.absorption * mm},
                                                 {"ior", Vec3d(preset.ior)},
                                                 {"extinction", preset.decay() * mm},
                                                 {"width", Vec3d(width)},
                                                 {"spread", preset.deviation() / width}};
  for (const Parameter& parameter : model.parameters) {
    if (values.contains(parameter.name))
      spec.values.try_emplace(std::string(parameter.name),
                              ParameterValue{values.at(parameter.name), {}});
  }
}

}  // namespace shadekiln
