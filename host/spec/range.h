// The numbers that a value of a job or an asset may take.
#pragma once

namespace shadekiln {

struct Range {
  /// Squares of lengths and of intensities up to this still fit an f32.
  static constexpr double kLargest = 1e15;

  double low = -kLargest;
  double high = kLargest;
  bool open = false;  ///< The ends themselves are not allowed.
};

inline constexpr Range kNotNegative{0};
inline constexpr Range kPositive{0, Range::kLargest, true};

}  // namespace shadekiln
