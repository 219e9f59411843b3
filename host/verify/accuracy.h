// How far a model's results are from f64 on the CPU, and whether rounding explains it.
#pragma once

#include "host/verify/test_cases.h"

namespace shadekiln {

/// A result passes if it lies within this many of its own ULPs of the range that f64 takes as the
/// inputs move by kInputUlps. So does one whose error is below the precision's smallest normal
/// number.
inline constexpr double kToleranceUlps = 16;
inline constexpr double kInputUlps = 4;

/// The spacing of the precision's numbers at a value.
double ulp_at(Precision precision, double value);

struct Percentiles {
  double median = 0;
  double p99 = 0;
  double p999 = 0;
  double max = 0;
};

struct Accuracy {
  std::string device;
  Precision precision;
  bool against_same_precision;  ///< The GPU against the CPU, instead of against f64.
  double tolerance_ulps;
  size_t values = 0;
  size_t nans = 0;
  size_t infinities = 0;
  size_t failures = 0;
  /// Over the reference values that are not zero at this precision, with no allowance for the
  /// inputs' rounding.
  Percentiles ulps{};
  Percentiles relative{};
  /// The input that fails by most, or else the one with the most ULPs of error.
  std::string worst_command{};
  Vec3d worst_result{0};
  Vec3d worst_reference{0};

  [[nodiscard]] bool passed() const { return failures == 0; }
};

/// f32 and f16 on the CPU; with `other`, also every precision there, against f64 and against the
/// CPU.
std::vector<Accuracy> measure_accuracy(ModelUnderTest& cpu, ModelUnderTest* other,
                                       const std::vector<ParameterSet>& sets, size_t pairs_per_set);

}  // namespace shadekiln
