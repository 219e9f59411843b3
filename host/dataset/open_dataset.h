// What a shard does before it renders: it refuses inputs that have changed, mends what is damaged,
// and records the job as it is now.
#pragma once

#include "host/dataset/dataset_folder.h"
#include "host/dataset/survey.h"
#include "host/render/renderer.h"

namespace shadekiln {

struct OpenDataset {
  DatasetRecord record;  ///< With a plan
  Survey survey;
  /// Set if frames go to kUpdateFolder: those that are there already.
  std::optional<Listing> update;
  FingerprintLog fingerprints;
};

/// `shared` is from Renderer::load_first_scene. `take_over` is called at the end, while the dataset
/// is still locked. Throws InputError; a refusal changes nothing.
void open_dataset(const std::filesystem::path& folder, const Job& job, const Device& device,
                  const DatasetOptions& options, const RenderOptions& rendering,
                  const Fingerprints& shared, const std::function<void(OpenDataset)>& take_over);

/// Throws Busy if the shard is running, and InputError if one of another division of the job is,
/// since that has some of its frames.
void refuse_rivals(const ShardFiles& shard);

/// For a dataset with frames of another look.
InputError different_look(const std::filesystem::path& folder, int look);

}  // namespace shadekiln
