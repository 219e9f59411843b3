// From what the user names on the command line to a Job.
#pragma once

#include "host/job/job.h"

namespace shadekiln {

struct JobOverrides {
  std::optional<std::string> views{};      ///< The number of cameras.
  std::optional<std::string> size{};       ///< The width and the height.
  std::optional<std::string> model{};      ///< For every object; "all" sweeps over the models.
  std::vector<std::string> assignments{};  ///< "render.samples=16"; applied last.
};

/// `input` is a job file, a mesh or a folder of meshes.
Job load_job(const std::filesystem::path& input, const JobOverrides& overrides = {},
             JobContext context = {});

/// `keys` are those of a job file. Files are named relative to `base`.
Job job_from_json(const Json& keys, const std::filesystem::path& base = "",
                  const JobOverrides& overrides = {}, JobContext context = {});

}  // namespace shadekiln
