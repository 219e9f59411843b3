// Walks through a job's frames, loading their scenes and grouping them into batches.
#pragma once

#include <set>

#include "host/render/frame_sink.h"

namespace shadekiln {

class BatchPlanner {
 public:
  /// The most frames in a batch, given its settings.
  using SizeRule = std::function<size_t(const SceneSpec&)>;

  BatchPlanner(const Job& job, AssetCache& assets, FrameSink& sink, Warn warn);

  /// Empty when no frame is left. If it throws OutOfMemory, it can be called again.
  Batch next(const SizeRule& size_of);
  /// Takes back the batch that `next` gave last.
  void undo();

  /// The frames planned, found finished or skipped so far.
  [[nodiscard]] uint64_t position() const { return position_; }
  [[nodiscard]] size_t skipped_assets() const { return bad_assets_.size(); }

 private:
  void fill(Batch& batch, const SizeRule& size_of);
  /// Moves to the next frame that needs rendering, and loads its scene. False at the job's end.
  bool seek();
  bool load(Variant variant);

  const Job& job_;
  AssetCache& assets_;
  FrameSink& sink_;
  Warn warn_;
  uint64_t position_ = 0;
  uint64_t batch_start_ = 0;
  std::shared_ptr<const Scene> scene_;
  std::function<bool(uint64_t)> finished_;
  std::set<std::filesystem::path> bad_assets_;
};

}  // namespace shadekiln
