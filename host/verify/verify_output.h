// The results of `verify`, for people and for scripts.
#pragma once

#include "host/base/json.h"
#include "host/verify/verify.h"

namespace shadekiln {

/// One line, and more for whatever failed. With `everything`, every check has its lines.
std::string verdict_as_text(const ModelVerdict& verdict, bool everything);
Json verdict_as_json(const ModelVerdict& verdict);

/// Albedo against the viewer's cosine, at the default parameters, for each form of the model.
Json albedo_curves(const ModelEntry& model, Device& device);
/// Each form of GGX's D in f16, across α. An overflow is null.
Json ggx_study(Device& device);

}  // namespace shadekiln
