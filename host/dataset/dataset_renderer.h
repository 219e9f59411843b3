// Renders a job into a dataset.
#pragma once

#include "host/dataset/dataset_writer.h"
#include "host/dataset/finish_dataset.h"
#include "host/render/renderer_group.h"

namespace shadekiln {

/// Keeps its assets, and what it knows of the dataset, from one shard to the next.
class DatasetRenderer {
 public:
  /// The layout must have adapted the job. The devices are all of one kind.
  DatasetRenderer(std::filesystem::path folder, const Job& job, std::span<Device* const> devices,
                  DatasetOptions dataset, RenderOptions options = {});

  /// Renders what the shard lacks. Every call must give the same number of shards. It may be called
  /// again after it has thrown Busy, and after no other exception.
  RenderReport render(const Shard& shard);
  /// Calls finish_dataset, if the dataset was opened.
  void finish(bool was_stopped);

 private:
  std::filesystem::path folder_;
  const Job& job_;
  Device& device_;
  DatasetOptions dataset_;
  RenderOptions options_;
  RendererGroup renderers_;
  std::unique_ptr<DatasetWriter> writer_;
};

/// What `shadekiln render` does: one shard, and then the indexes.
RenderReport write_dataset(const std::filesystem::path& folder, const Job& job,
                           std::span<Device* const> devices, const DatasetOptions& dataset = {},
                           const RenderOptions& options = {});

}  // namespace shadekiln
