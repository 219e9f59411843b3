// `shadekiln check`: whether a dataset is complete and sound.
#pragma once

#include "host/dataset/dataset_reader.h"

namespace shadekiln {

struct DatasetVerdict {
  uint64_t frames = 0;
  std::optional<uint64_t> expected_frames;  ///< Not recorded by version 0.1.0
  uint64_t skipped_assets = 0;
  uint64_t skipped_frames = 0;
  uint64_t problem_count = 0;
  std::vector<std::string> problems;  ///< The first hundred
};

/// Reads every file.
DatasetVerdict check_dataset(DatasetReader& dataset);

}  // namespace shadekiln
