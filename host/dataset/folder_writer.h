// `--format folder`: one file for each output of each frame, and a manifest.
#pragma once

#include <unordered_set>

#include "host/dataset/dataset_folder.h"
#include "host/render/frame_sink.h"

namespace shadekiln {

/// A frame enters the manifest only once its files are whole, so a job that was stopped at any
/// moment goes on from the manifest.
class FolderWriter final : public FrameSink {
 public:
  FolderWriter(const std::filesystem::path& folder, const Job& job, const Device& device,
               const DatasetOptions& options);

  [[nodiscard]] bool needs_pixels() const override { return true; }
  std::function<bool(uint64_t)> finished_views(const Variant& variant) override;
  std::function<void()> store(const Lane& lane) override;
  void skip(const BadAsset& asset) override;

 private:
  [[nodiscard]] bool is_listed(const std::string& key) const {
    return listed_.contains(hash_bytes(key));
  }
  /// Returns the frame's manifest line, or nothing if it is listed already.
  [[nodiscard]] std::string write_frame(const Lane& lane, size_t index) const;

  std::filesystem::path folder_;
  const Job& job_;
  OutputFile lock_;
  std::unordered_set<uint64_t> listed_;  ///< Hashes of the keys that earlier runs listed.
  OutputFile manifest_;
};

}  // namespace shadekiln
