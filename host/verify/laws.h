// Whether a model obeys physics, and whether its sampler matches its pdf.
#pragma once

#include "host/verify/test_cases.h"

namespace shadekiln {

/// One law for one form of a model, at the parameters where it holds least.
struct LawResult {
  std::string_view law;
  bool as_published;
  bool claimed;
  std::string_view measure;  ///< What `deviation` is.
  double tolerance;
  double deviation = 0;
  std::string where{};

  [[nodiscard]] bool holds() const { return deviation <= tolerance; }
  [[nodiscard]] bool passed() const { return holds() || !claimed; }
};

/// Values are computed in f64, and samples are drawn in f32 as the renderer draws them.
std::vector<LawResult> check_laws(ModelUnderTest& tested, const std::vector<ParameterSet>& sets,
                                  size_t samples);

/// What the model returns of uniform light from the whole sphere, towards a viewer at this cosine.
Vec3d directional_albedo(ModelUnderTest& tested, const ModelArguments& arguments,
                         double view_cosine);

}  // namespace shadekiln
