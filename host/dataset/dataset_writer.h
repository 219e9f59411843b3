// Writes one shard of a dataset.
#pragma once

#include <mutex>
#include <unordered_map>

#include "host/dataset/dataset_folder.h"
#include "host/dataset/dataset_reader.h"
#include "host/dataset/tar_shards.h"
#include "host/dataset/writeback.h"
#include "host/render/frame_sink.h"

namespace shadekiln {

/// A frame enters the manifest only once its files are whole, so a job that was stopped at any
/// moment goes on from the manifest. Other shards may be written at the same time.
class DatasetWriter final : public FrameSink {
 public:
  /// The layout must have adapted the job. Throws InputError if the folder cannot take it.
  DatasetWriter(const std::filesystem::path& folder, const Job& job, const Device& device,
                const DatasetOptions& options);

  [[nodiscard]] Delivery delivery(const OutputSpec& output) const override;
  std::function<bool(uint64_t)> finished_views(const Variant& variant) override;
  std::function<void()> store(Lane& lane) override;
  void skip(const BadAsset& asset, uint64_t frames) override;

  /// Ends the tar file, and lets the shard go.
  void finish_shard();
  /// After that, goes on to another of the same number of shards. Only that one's manifest is read
  /// again. Throws Busy.
  void begin_shard(const Shard& shard);

 private:
  struct Record {
    std::string line;  ///< Of the manifest; empty for a frame that is listed already
    TarSample sample;
  };

  std::vector<ShardFiles> idle_rivals() const;
  void take_over_shard();
  void note_listed(const Json& entry, Manifests::Place place);
  void restore(const FrameFile& file, const Json& entry) const;
  [[nodiscard]] Record write_frame(const FinishedFrame& frame) const;

  ShardFiles shard_;
  const Job& job_;
  std::unique_ptr<Layout> layout_;
  bool uses_tar_;
  bool kernels_encode_png_;
  std::optional<TarShards> tars_;
  std::unique_ptr<OutputFile> manifest_;  ///< Its lock says that this shard is running.
  std::unique_ptr<Manifests> earlier_;
  mutable std::mutex earlier_mutex_;
  std::unordered_map<uint64_t, Manifests::Place>
      listed_;  ///< By earlier runs; by the hashes of their keys
  std::map<std::filesystem::path, Json> skipped_;
  mutable Writeback writeback_;  ///< Of loose files
};

/// Writes an export's indexes, for all that any shard has listed so far.
void write_indexes(const std::filesystem::path& folder);

}  // namespace shadekiln
