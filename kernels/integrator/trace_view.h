// `method: trace`: fills a hit buffer by tracing the camera's rays.
#pragma once

#include "kernels/exec/executor.h"
#include "kernels/scene/hit_buffer.h"

namespace shadekiln {

/// `cutouts` is whether any frame has them.
void trace_view(const Executor& executor, const BatchView& batch, const HitBuffer& hits,
                bool cutouts);

}  // namespace shadekiln
