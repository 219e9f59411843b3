// `--update`. Its frames are rendered into a folder of their own, by any number of shards and runs.
// Once all are there, they replace the stale ones in one transaction.
#pragma once

#include "host/dataset/dataset_folder.h"
#include "host/dataset/survey.h"
#include "host/dataset/transaction.h"
#include "host/render/renderer.h"

namespace shadekiln {

/// Starts one, or goes on with one that was begun under the same terms. Returns the frames that it
/// has, less those that have become stale themselves. The dataset must be locked.
Listing begin_update(const std::filesystem::path& folder, const DatasetRecord& record,
                     InputAudit& audit, SurveyRequest request, const RunningShards& running,
                     const RenderOptions& rendering);

/// Puts the update's frames in place if it is whole, and else warns. Throws InputError if it would
/// drop a frame that it could not make again. The dataset must be locked, with no shard running.
void apply_update(const std::filesystem::path& folder, DatasetRecord& record, const Job& job,
                  const DatasetOptions& options, const RenderOptions& rendering);

/// Each of `reasons` names a source.
InputError cannot_replace(const std::filesystem::path& folder,
                          const std::set<std::string>& reasons);

}  // namespace shadekiln
