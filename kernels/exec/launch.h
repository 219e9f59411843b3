// Runs a kernel on either device.
//
// A kernel is a struct of plain views with `kLanes` (a power of two) and `operator()(Block)`. If it
// declares a `Shared` struct, it gets one per block, uninitialised, as a second argument. It may
// set `kBlocksPerMultiprocessor`, which caps its registers on the GPU.
#pragma once

#include "kernels/exec/cpu_threads.h"
#include "kernels/exec/executor.h"
#include "kernels/exec/portable.h"

#ifdef __CUDACC__
#include "kernels/exec/cuda_check.h"
#endif

namespace shadekiln {

inline constexpr int kWarpSize = 32;

/// CUDA's limit on a grid's y and z.
inline constexpr uint32_t kMaxGridRows = 65535;

template <int Lanes>
struct Block {
  static_assert((Lanes & (Lanes - 1)) == 0);

  Grid index;
  uint32_t lane_shuffle;

  /// Runs `body(lane)` for every lane, with no barrier after it.
  template <class Body>
  SK_HD void each_lane(const Body& body) const {
#ifdef __CUDA_ARCH__
    body(static_cast<int>(threadIdx.x));
#else
    const uint32_t odd_stride = 2 * lane_shuffle + 1;
    for (uint32_t turn = 0; turn < Lanes; ++turn) {
      body(static_cast<int>((turn * odd_stride + lane_shuffle) % Lanes));
    }
#endif
  }

  /// Runs `body(lane)` for every lane; the next phase sees all that this one wrote. Code between
  /// phases runs in every lane, so it may read shared memory that the next phase leaves alone.
  template <class Body>
  SK_HD void phase(const Body& body) const {
    each_lane(body);
#ifdef __CUDA_ARCH__
    __syncthreads();
#endif
  }
};

/// Whether it holds in any lane of this warp, all of which must ask. That also brings them back
/// into step. On the CPU a lane runs alone.
SK_HD inline bool in_any_lane(bool condition) {
#ifdef __CUDA_ARCH__
  return __any_sync(~0U, condition) != 0;
#else
  return condition;
#endif
}

/// In how many lanes of this warp it holds, in the same way. On the CPU a lane counts as a whole
/// warp.
SK_HD inline int count_lanes(bool condition) {
#ifdef __CUDA_ARCH__
  return __popc(__ballot_sync(~0U, condition));
#else
  return condition ? kWarpSize : 0;
#endif
}

template <class Kernel>
concept HasSharedMemory = requires { typename Kernel::Shared; };

template <class Kernel>
constexpr int blocks_per_multiprocessor() {
  if constexpr (requires { Kernel::kBlocksPerMultiprocessor; }) {
    return Kernel::kBlocksPerMultiprocessor;
  } else {
    return 1;
  }
}

#ifdef __CUDACC__
template <class Kernel>
__global__ void __launch_bounds__(Kernel::kLanes, blocks_per_multiprocessor<Kernel>())
    run_block(const __grid_constant__ Kernel kernel) {
  const Block<Kernel::kLanes> block{{blockIdx.x, blockIdx.y, blockIdx.z}, 0};
  if constexpr (HasSharedMemory<Kernel>) {
    __shared__ typename Kernel::Shared shared;
    kernel(block, shared);
  } else {
    kernel(block);
  }
}

/// Inline, since each program or library has its own CUDA runtime, which knows only its own
/// kernels.
[[gnu::noinline]] inline void launch_on_gpu(const Executor& executor, Grid grid, int lanes,
                                            const void* function, const void* kernel,
                                            const char* name) {
  void* arguments[] = {const_cast<void*>(kernel)};
  check_cuda(cudaLaunchKernel(function, dim3(grid.x, grid.y, grid.z), dim3(lanes), arguments, 0,
                              executor.stream),
             name, __FILE__, __LINE__);
  if (executor.report == nullptr) return;
  cudaFuncAttributes attributes{};
  int device = 0;
  int blocks = 0;
  int threads = 0;
  SK_CUDA(cudaFuncGetAttributes(&attributes, function));
  SK_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function, lanes, 0));
  SK_CUDA(cudaGetDevice(&device));
  SK_CUDA(cudaDeviceGetAttribute(&threads, cudaDevAttrMaxThreadsPerMultiProcessor, device));
  *executor.report = {attributes.numRegs, static_cast<double>(blocks * lanes) / threads};
}
#endif

template <class Kernel>
void run_block_on_cpu(const void* kernel, Grid index, uint32_t lane_shuffle) {
  const Block<Kernel::kLanes> block{index, lane_shuffle};
  if constexpr (HasSharedMemory<Kernel>) {
    typename Kernel::Shared shared;
    std::memset(static_cast<void*>(&shared), 0xa5,
                sizeof(shared));  // So that reading it early shows.
    (*static_cast<const Kernel*>(kernel))(block, shared);
  } else {
    (*static_cast<const Kernel*>(kernel))(block);
  }
}

/// Returns when the work is queued on the GPU, or finished on the CPU.
template <class Kernel>
void launch(const Executor& executor, Grid grid, const Kernel& kernel) {
  if (grid.blocks() == 0) return;
  if (executor.observer != nullptr) (*executor.observer)(__PRETTY_FUNCTION__);
#ifdef __CUDACC__
  if (executor.on_gpu)
    return launch_on_gpu(executor, grid, Kernel::kLanes,
                         reinterpret_cast<const void*>(run_block<Kernel>), &kernel,
                         __PRETTY_FUNCTION__);
#endif
  launch_on_cpu(executor, grid, run_block_on_cpu<Kernel>, &kernel);
}

template <class Body>
struct EachIndex {
  static constexpr int kLanes = 256;
  static constexpr int kBlocksPerMultiprocessor = blocks_per_multiprocessor<Body>();
  Body body;
  size_t count;

  SK_HD void operator()(Block<kLanes> block) const {
    block.each_lane([&](int lane) {
      const size_t index = size_t{block.index.x} * kLanes + lane;
      if (index < count) body(index);
    });
  }
};

/// Calls `body(index)` for each index below `count`.
template <class Body>
void launch_each(const Executor& executor, size_t count, const Body& body) {
  const size_t blocks = divide_rounding_up<size_t>(count, EachIndex<Body>::kLanes);
  launch(executor, {static_cast<uint32_t>(blocks)}, EachIndex<Body>{body, count});
}

template <class Counters>
struct Reset {
  Counters* counters;
  SK_HD void operator()(size_t /*index*/) const { *counters = {}; }
};

/// Sets a small value in device memory to zero.
template <class Counters>
void launch_reset(const Executor& executor, Counters* counters) {
  launch_each(executor, 1, Reset<Counters>{counters});
}

}  // namespace shadekiln
