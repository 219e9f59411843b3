// A model and its parameters from text such as "roughness=0.4", checked as a job's material is.
#pragma once

#include "host/scene/asset_cache.h"

namespace shadekiln {

struct ModelSetup {
  const ModelEntry* model;
  ModelArguments arguments;
  std::shared_ptr<const Table> table;  ///< Keeps the one in `arguments` alive.
};

/// Throws InputError.
ModelSetup set_up_model(std::string_view name, const std::vector<std::string>& assignments,
                        AssetCache& assets);

}  // namespace shadekiln
