#include "kernels/exec/cpu_threads.h"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

namespace shadekiln {

void run_on_all_cores(size_t count, const std::function<void(size_t, size_t)>& body) {
  tbb::parallel_for(
      tbb::blocked_range<size_t>(0, count),
      [&](const tbb::blocked_range<size_t>& range) { body(range.begin(), range.end()); });
}

void launch_on_cpu(const Executor& executor, Grid grid, RunBlock run, const void* kernel) {
  const auto run_blocks = [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      if (executor.abandon != nullptr && *executor.abandon) throw Abandoned();
      run(kernel,
          {static_cast<uint32_t>(i % grid.x), static_cast<uint32_t>(i / grid.x % grid.y),
           static_cast<uint32_t>(i / grid.x / grid.y)},
          executor.lane_shuffle);
    }
  };
  if (grid.blocks() == 1) run_blocks(0, 1);
  else run_on_all_cores(grid.blocks(), run_blocks);
}

}  // namespace shadekiln
