// The CPU back end's thread pool, behind a plain function so that nvcc never parses oneTBB.
#pragma once

#include <cstddef>
#include <functional>

#include "kernels/exec/executor.h"

namespace shadekiln {

/// Calls `body(begin, end)` on all cores for ranges that together cover [0, count).
void run_on_all_cores(size_t count, const std::function<void(size_t, size_t)>& body);

using RunBlock = void (*)(const void* kernel, Grid index, uint32_t lane_shuffle);

/// Not a template, since there are hundreds of kernels to compile.
void launch_on_cpu(const Executor& executor, Grid grid, RunBlock run, const void* kernel);

}  // namespace shadekiln
