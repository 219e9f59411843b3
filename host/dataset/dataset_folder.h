// Claims a folder for a job.
#pragma once

#include "host/base/files.h"
#include "host/dataset/dataset_record.h"
#include "host/device/device.h"
#include "host/job/selection.h"

namespace shadekiln {

struct DatasetOptions {
  std::string layout = "folder";
  Shard shard{};
  // As the command's options of these names
  bool allow_device_change = false;
  std::string png = "auto";
  bool update = false;
  bool allow_build_change = false;
};

/// Waits until no other process is starting or finishing in the dataset, and keeps them from it.
/// A change that one of them left half done is completed.
OutputFile lock_dataset(const std::filesystem::path& folder);

struct Claim {
  OutputFile lock;
  DatasetRecord record;  ///< As it is on the disk, or as a new dataset's would be without its terms
};

/// Makes the folder, or checks that the dataset in it is this job's but for its inputs. Throws
/// InputError, leaving the folder's contents as they were.
Claim claim_folder(const std::filesystem::path& folder, const Job& job, const Device& device,
                   const DatasetOptions& options);

/// The error for a dataset that differs from the job in this part of its description.
InputError different_job(const std::filesystem::path& folder, const std::string& part);

}  // namespace shadekiln
