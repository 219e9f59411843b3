// All of `verify`, for any number of models.
#pragma once

#include "host/verify/verify_output.h"

namespace shadekiln {

struct Verification {
  std::vector<ModelVerdict> verdicts;
  Json json;  ///< What `verify --json` prints, if that was asked for
};

/// Throws InputError for an unknown name. No names stand for all the models.
std::vector<const ModelEntry*> models_named(const std::vector<std::string>& names);

/// On the CPU, and on `device` too if it is a GPU. Throws Stopped once `stop` is set.
Verification verify_models(const std::vector<const ModelEntry*>& models, Device& device,
                           bool with_json, const std::atomic<bool>* stop = nullptr);

}  // namespace shadekiln
