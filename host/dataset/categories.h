// A dataset's classes. Once one has its id, or a file has its class, that never changes.
#pragma once

#include "host/base/messages.h"
#include "host/job/job.h"

namespace shadekiln {

struct Categories {
  std::vector<std::string> names{};              ///< In the order of their ids, from 1
  std::map<std::string, std::string> of_file{};  ///< By the files' names in the job

  static Categories of(const Json& description);
  void store_in(Json& description) const;

  /// Appends the classes of the job that it lacks, in the order of their names.
  void extend(const AssetCatalog& catalog, const Warn& warn);
};

}  // namespace shadekiln
