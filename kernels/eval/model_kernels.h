// A model's functions over arrays, for `eval`, `verify` and the benchmarks.
#pragma once

#include "kernels/exec/executor.h"
#include "kernels/models/support/model.h"

namespace shadekiln {

/// A model's parameters, for every element alike. A table must be in the device's memory.
struct ModelArguments {
  Slot<double> slots[kMaxParameters];
  Table table;
};

/// Three planes of `stride` scalars each: every x, then every y, then every z. This layout lets
/// each lane move 8 bytes at a time, so `stride` is a multiple of kPlaneAlignment.
struct Planes {
  void* data;
  size_t stride;
};

inline constexpr size_t kPlaneAlignment = 4;

enum class ModelFunction : uint8_t {
  kEval,          ///< (l, v) to RGB
  kSample,        ///< (u, v) to l
  kPdf,           ///< (l, v) to the density, in all three planes
  kDistribution,  ///< (h, unused) to D, in all three planes
};

/// The planes hold scalars of the given precision, and are processed up to their stride.
struct ModelCall {
  ModelFunction function;
  Precision precision;
  ModelArguments arguments;
  Planes first;
  Planes second;
  Planes result;
};

using ModelKernel = void (*)(const Executor&, const ModelCall&);

/// stream_model.h defines it.
template <class Model>
void run_model(const Executor& executor, const ModelCall& call);

}  // namespace shadekiln
