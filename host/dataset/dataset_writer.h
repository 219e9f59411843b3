// Writes one shard of a dataset.
#pragma once

#include "host/dataset/categories.h"
#include "host/dataset/frame_files.h"
#include "host/dataset/open_dataset.h"
#include "host/dataset/skipped_list.h"
#include "host/dataset/tar_shards.h"
#include "host/dataset/writeback.h"

namespace shadekiln {

/// A frame enters the manifest only once its files are whole, so a job that was stopped at any
/// moment goes on from the manifest. Other shards may be written at the same time.
class DatasetWriter final : public FrameSink {
 public:
  /// The dataset must still be locked. The layout must have adapted the job.
  DatasetWriter(const std::filesystem::path& folder, const Job& job, const Device& device,
                const DatasetOptions& options, OpenDataset dataset);

  [[nodiscard]] Delivery delivery(const OutputSpec& output) const override;
  std::vector<uint64_t> finished_views(const Selection::Run& run) override;
  std::function<void()> store(BatchSlot& slot) override;
  void skip(const BadInput& input, const Selection::Run& run, uint64_t frames) override;

  /// Ends the tar files, and lets the shard go.
  void finish_shard();
  /// After that, goes on to another of the same number of shards. Only that one's manifest is read
  /// again. Throws Busy.
  void begin_shard(const Shard& shard);

  /// The frames that the job's shards divide among them.
  [[nodiscard]] const FrameKeys& dealt_keys() const;
  [[nodiscard]] const Survey& survey() const { return dataset_.survey; }
  /// Whether it has listed a frame again, whose restored files had other bytes.
  [[nodiscard]] bool has_doubled_entries() const { return has_doubled_entries_; }

 private:
  struct Record {
    std::string line;  ///< Of the manifest; empty for a frame that is listed already
    TarSample sample{};
    std::string split{};
  };
  using ListedVisit = std::function<void(const Listing&, std::span<const ListedFrame>)>;

  void take_over_shard(const Listing& listing);
  /// Visits the frames among these views that earlier runs left where this one writes.
  void visit_listed(uint64_t variant, uint64_t first, uint64_t end, const ListedVisit& visit) const;
  [[nodiscard]] Json describe(const FinishedFrame& frame) const;
  [[nodiscard]] Record write_frame(const BatchSlot& slot, size_t index);
  /// Leaves in `files` those that must be written for a frame that is listed as `listed`. Returns
  /// whether `entry` must then replace that.
  bool restore(const Json& listed, Json& entry, std::vector<FrameFile>& files) const;

  const Job& job_;
  OpenDataset dataset_;
  ShardFiles shard_;
  FrameFiles target_;  ///< The dataset, or its update
  std::unique_ptr<Layout> layout_;
  Categories categories_;
  bool kernels_encode_png_;
  bool has_other_look_;
  bool allows_other_look_;
  std::optional<Listing> own_listing_;    ///< Of any shard but the first
  std::optional<OutputFile> running_;     ///< The shard's manifest, whose lock says that it runs
  std::unique_ptr<OutputFile> manifest_;  ///< In the target
  std::optional<TarShards> tars_;
  std::unique_ptr<SkippedList> skipped_;
  std::atomic<bool> has_doubled_entries_ = false;
  Writeback writeback_;  ///< Of loose files
};

}  // namespace shadekiln
