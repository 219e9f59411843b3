// Kernels that exist only to be timed.
#pragma once

#include "kernels/eval/model_kernels.h"

namespace shadekiln {

/// Each lane calls the model kLoopCalls times on directions that it keeps in registers.
struct ModelLoop {
  static constexpr int kLoopCalls = 64;

  ModelFunction function;  ///< kEval or kSample
  Precision precision;
  ModelArguments arguments;
  float* results;  ///< One for each lane.
  size_t calls;    ///< A multiple of 2 × kLoopCalls.
};

void run_model_loop(const Executor& executor, int model, const ModelLoop& loop);

/// Fills planes with unit vectors, nine in ten of them above the horizon.
void fill_with_directions(const Executor& executor, Precision precision, Planes planes,
                          uint32_t seed);

}  // namespace shadekiln
