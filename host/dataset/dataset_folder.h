// Claims a folder for a job: dataset.json says whose it is.
#pragma once

#include "host/base/files.h"
#include "host/device/device.h"
#include "host/job/job.h"

namespace shadekiln {

inline constexpr int kDatasetFormatVersion = 1;

struct DatasetOptions {
  std::vector<std::filesystem::path>
      companions;  ///< Inputs that the job names only by way of its meshes.
  bool allow_device_change = false;
};

/// Starts a dataset in the folder, or checks that the one there is this job's. Returns a lock that
/// keeps other processes out while it lives. Throws InputError, leaving the folder's contents as
/// they were.
OutputFile claim_folder(const std::filesystem::path& folder, const Job& job, const Device& device,
                        const DatasetOptions& options);

}  // namespace shadekiln
