// Reads the lights of a job.
#pragma once

#include "host/job/input_files.h"
#include "host/spec/light.h"

namespace shadekiln {

std::vector<LightSpec> read_lights(const Value& lights, InputFiles& files);

}  // namespace shadekiln
