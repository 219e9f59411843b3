// Sorts and scans: CUB on the GPU, the standard library on the CPU.
#pragma once

#include <cstddef>
#include <functional>

#include "kernels/exec/executor.h"

namespace shadekiln {

/// Gives device memory of at least that many bytes, which stays valid until it is asked again.
using Scratch = std::function<void*(size_t)>;

/// Stable.
void sort_by_key(const Executor& executor, uint64_t* keys, uint32_t* values, size_t count,
                 const Scratch& scratch);
/// In place.
void inclusive_sum(const Executor& executor, uint32_t* values, size_t count,
                   const Scratch& scratch);

}  // namespace shadekiln
