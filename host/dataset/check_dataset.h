// `shadekiln check`: whether a dataset is complete and sound, and matches its inputs.
#pragma once

#include "host/dataset/dataset_reader.h"

namespace shadekiln {

struct DatasetVerdict {
  uint64_t frames = 0;
  std::optional<uint64_t> expected_frames;  ///< Not recorded by version 0.1.0
  uint64_t skipped_assets = 0;
  uint64_t skipped_frames = 0;
  std::vector<std::string> gone_inputs;  ///< Where they were looked for
  uint64_t kept_frames = 0;              ///< Of those inputs
  uint64_t unlisted = 0;                 ///< By a repair

  uint64_t problem_count = 0;  ///< It is complete and sound if there is none.
  std::vector<std::string> problems;
  std::vector<std::string> warnings;
  /// The keys of the frames that those speak of, under "missing", "doubled", "stale", "damaged",
  /// "not_finite", "blank" and "unlabelled". Only the first million that are missing are named.
  std::map<std::string, std::vector<std::string>> keys;
};

/// Reads every file, and any input whose size or time has changed.
DatasetVerdict check_dataset(DatasetReader& dataset);

/// Checks it, and then unlists every damaged frame, so that the job's next run makes it again. The
/// verdict is on the dataset as it was. Throws Busy while a shard is running.
DatasetVerdict repair_dataset(const std::filesystem::path& folder);

}  // namespace shadekiln
