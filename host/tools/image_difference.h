// How much two images differ.
#pragma once

#include <filesystem>
#include <vector>

#include "kernels/math/vector.h"

namespace shadekiln {

/// Integer files are scaled to [0, 1], and nothing is decoded from sRGB.
struct FloatImage {
  Vec2i size;
  int channels;
  std::vector<double> values;

  /// Any image that a dataset holds. An alpha of 1 all over is dropped. `file` gives the type.
  /// Throws InputError.
  static FloatImage decode(const std::filesystem::path& file, const std::string& bytes);
};

struct ImageDifference {
  double max_error = 0;
  double mean_error = 0;
  double rmse = 0;
  /// Wang et al. 2004, over 7 × 7 windows of each channel; 1 for equal images.
  double ssim = 1;
  double range = 1;  ///< Of the values: 1, or the largest magnitude if that is more.
  Vec2i size{0};
  std::vector<float> errors{};  ///< Each pixel's largest

  /// A PNG from black through red and yellow to white at the largest error.
  [[nodiscard]] std::string heat_map() const;

  /// Throws InputError if their shapes differ.
  static ImageDifference between(const FloatImage& a, const FloatImage& b);
};

}  // namespace shadekiln
