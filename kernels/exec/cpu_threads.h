// The CPU back end's thread pool, behind a plain function so that nvcc never parses oneTBB.
#pragma once

#include <cstddef>
#include <functional>

namespace shadekiln {

/// Calls `body(begin, end)` on all cores for ranges that together cover [0, count).
void run_on_all_cores(size_t count, const std::function<void(size_t, size_t)>& body);

}  // namespace shadekiln
