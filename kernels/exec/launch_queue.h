// Launches over a queue, whose length only the device knows.
#pragma once

#include "kernels/exec/launch.h"

namespace shadekiln {

template <class Body>
struct EachEntry {
  static constexpr int kLanes = 128;
  static constexpr int kBlocksPerMultiprocessor = blocks_per_multiprocessor<Body>();
  Body body;
  const uint32_t* size;
  uint32_t block_count;

  SK_HD void operator()(Block<kLanes> block) const {
    const uint32_t count = *size;
    SK_NO_UNROLL
    for (uint32_t first = block.index.x * kLanes; first < count; first += block_count * kLanes) {
      block.each_lane([&](uint32_t lane) {
        if (first + lane < count) body(first + lane);
      });
    }
  }
};

/// Calls `body(position)` for each position below `*size`. On the CPU, this thread does them all.
template <class Body>
void launch_over(const Executor& executor, const uint32_t* size, const Body& body) {
  const uint32_t blocks = executor.on_gpu ? 4096 : 1;
  launch(executor, {blocks}, EachEntry<Body>{body, size, blocks});
}

/// For a kernel of one warp whose lanes take entries until none is left.
template <class Kernel>
void launch_persistent(const Executor& executor, const Kernel& kernel, bool shares_gpu) {
  static_assert(Kernel::kLanes == kWarpSize);
  // 16 for each multiprocessor of an H100 leave room for the kernels of other queues, which wait
  // for memory where these wait to issue instructions.
  launch(executor, {!executor.on_gpu ? 1U : shares_gpu ? 2112U : 4096U}, kernel);
}

}  // namespace shadekiln
