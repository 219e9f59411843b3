// Describes models for people and for scripts.
#pragma once

#include <string>

#include "host/base/json.h"
#include "host/models/catalog.h"

namespace shadekiln {

Json model_as_json(const ModelEntry& model);
/// Its section of docs/model-reference.md.
std::string model_as_markdown(const ModelEntry& model);
/// For a terminal.
std::string model_as_text(const ModelEntry& model);

}  // namespace shadekiln
