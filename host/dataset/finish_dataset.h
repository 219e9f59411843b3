// What follows a shard: the last one to end tidies up, and each writes the indexes.
#pragma once

#include "host/dataset/dataset_folder.h"
#include "host/render/renderer.h"

namespace shadekiln {

/// What the caller knows of the shard that it has just ended.
struct Ending {
  bool may_have_doubles = true;  ///< As DatasetWriter::has_doubled_entries
  bool was_stopped = false;
};

/// If no shard is running, it also applies an update that is whole.
void finish_dataset(const std::filesystem::path& folder, const Job& job,
                    const DatasetOptions& options, const RenderOptions& rendering,
                    const Ending& ending = {});

/// Writes an export's indexes, for all that any shard has listed so far. The dataset must be
/// locked. Returns why any could not be made.
std::vector<std::string> write_indexes(const std::filesystem::path& folder);

}  // namespace shadekiln
