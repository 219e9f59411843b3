// Says where a pass runs. Host code includes this; only kernel sources include launch.h.
#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>

struct CUstream_st;

namespace shadekiln {

struct Abandoned : std::exception {};

/// Blocks along each axis, or one block's position.
struct Grid {
  uint32_t x = 1;
  uint32_t y = 1;
  uint32_t z = 1;

  [[nodiscard]] size_t blocks() const { return size_t{x} * y * z; }
};

/// How a kernel uses the GPU.
struct KernelReport {
  int registers = 0;     ///< Per thread
  double occupancy = 0;  ///< The share of a multiprocessor's threads that its blocks can fill
};

/// Gets a text that holds the kernel's type. It may be called from several threads at once.
using LaunchObserver = std::function<void(const char*)>;

struct Executor {
  bool on_gpu = false;
  CUstream_st* stream = nullptr;
  /// On the CPU, a value other than 0 permutes the order in which a block's lanes take their turns.
  /// A kernel whose result then changes lacks a barrier.
  uint32_t lane_shuffle = 0;
  KernelReport* report = nullptr;  ///< If set, each launch on a GPU fills it in.
  /// On the CPU, where a launch can take minutes, it throws Abandoned once this is set.
  const std::atomic<bool>* abandon = nullptr;
  const LaunchObserver* observer = nullptr;
};

}  // namespace shadekiln
