// `method: trace`: fills a hit buffer by tracing the camera's rays.
#pragma once

#include "kernels/exec/executor.h"
#include "kernels/scene/hit_buffer.h"

namespace shadekiln {

void trace_view(const Executor& executor, const BatchView& batch, const HitBuffer& hits);

}  // namespace shadekiln
