// How much two datasets differ, frame by frame.
#pragma once

#include <map>

#include "host/dataset/dataset_reader.h"
#include "host/tools/image_difference.h"

namespace shadekiln {

/// Over the images of one output.
struct DifferenceTotals {
  uint64_t images = 0;
  uint64_t differing = 0;
  double summed_error = 0;
  double summed_square = 0;
  double summed_ssim = 0;
  std::string worst_key;
  ImageDifference worst;

  void add(const std::string& key, ImageDifference difference);
  [[nodiscard]] Json as_json() const;
};

struct DatasetDifference {
  uint64_t only_in_one = 0;  ///< Frames, and files of the frames that both have
  std::map<std::string, DifferenceTotals> outputs;

  /// Frames are matched by their keys. A length stored as integers is compared in scene units.
  static DatasetDifference between(DatasetReader& a, DatasetReader& b);
};

}  // namespace shadekiln
