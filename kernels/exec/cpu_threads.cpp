#include "kernels/exec/cpu_threads.h"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

namespace shadekiln {

void run_on_all_cores(size_t count, const std::function<void(size_t, size_t)>& body) {
  tbb::parallel_for(
      tbb::blocked_range<size_t>(0, count),
      [&](const tbb::blocked_range<size_t>& range) { body(range.begin(), range.end()); });
}

}  // namespace shadekiln
