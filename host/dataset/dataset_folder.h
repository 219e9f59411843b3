// Claims a folder for a job: dataset.json says whose it is.
#pragma once

#include "host/base/files.h"
#include "host/device/device.h"
#include "host/job/selection.h"

namespace shadekiln {

inline constexpr int kDatasetFormatVersion = 1;

struct DatasetOptions {
  std::string layout = "folder";
  Shard shard{};
  /// Inputs that the job names only by way of its meshes.
  std::vector<std::filesystem::path> companions{};
  bool allow_device_change = false;
  std::string png = "auto";  ///< As `--png`
};

/// Waits until no other process is starting or finishing in the dataset, and keeps them from it.
OutputFile lock_dataset(const std::filesystem::path& folder);

/// Starts a dataset in the folder, or checks that the one there is this job's. Returns its lock.
/// Throws InputError, leaving the folder's contents as they were.
OutputFile claim_folder(const std::filesystem::path& folder, const Job& job, const Device& device,
                        const DatasetOptions& options);

}  // namespace shadekiln
