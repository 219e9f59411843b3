// Says where a pass runs. Host code includes this; only kernel sources include launch.h.
#pragma once

#include <cstdint>

struct CUstream_st;

namespace shadekiln {

struct Executor {
  bool on_gpu = false;
  CUstream_st* stream = nullptr;
  /// On the CPU, a value other than 0 permutes the order in which a block's lanes take their turns.
  /// A kernel whose result then changes lacks a barrier.
  uint32_t lane_shuffle = 0;
};

}  // namespace shadekiln
