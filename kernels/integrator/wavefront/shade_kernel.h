// The shading stage of one model, for code that need not compile it. shade.h defines it.
#pragma once

#include "kernels/exec/executor.h"

namespace shadekiln {

struct Wave;

/// Shades the points in one of the wave's model queues.
using ShadeKernel = void (*)(const Executor&, const Wave&, uint32_t queue);

template <class Model>
void shade_stage(const Executor& executor, const Wave& wave, uint32_t queue);

}  // namespace shadekiln
