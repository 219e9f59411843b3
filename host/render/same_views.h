// Finds the frames of a sweep over lights or materials, which need visibility only once.
#pragma once

#include "host/render/batch.h"

namespace shadekiln {

/// For each frame, the position of the first one whose hits it can use, which may be its own.
std::vector<uint32_t> find_same_views(const Batch& batch);

}  // namespace shadekiln
