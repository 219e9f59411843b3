// Reads a material from a job.
#pragma once

#include "host/job/input_files.h"
#include "host/models/catalog.h"
#include "host/spec/material.h"

namespace shadekiln {

/// `default_model` is the one that the parameters are checked against if the material names none.
MaterialSpec read_material(const Value& material, const ModelEntry& default_model,
                           InputFiles& files);

}  // namespace shadekiln
