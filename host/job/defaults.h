// What a job gets where it is silent.
#pragma once

#include "host/job/document.h"

namespace shadekiln {

/// Adds each missing top-level key, and each missing key of `image` and `render`.
void add_defaults(Node& job);

}  // namespace shadekiln
