// skipped.jsonl: the files that a shard could not use, and the frames that this cost.
#pragma once

#include "host/dataset/manifest.h"
#include "host/scene/bad_inputs.h"

namespace shadekiln {

/// Views [first, end) of one variant, which is named as in ListedFrame.
struct SkippedRun {
  uint64_t variant;
  uint64_t repeat;
  uint64_t index;
  uint64_t first;
  uint64_t end;
};

struct SkippedAsset {
  std::string asset;  ///< Its path
  std::string reason;
  std::string name;  ///< In the job
  uint64_t frames = 0;
  std::vector<SkippedRun> runs{};
};

/// Of every shard, by their paths. Damaged lines are passed over: each run writes its list anew.
std::map<std::string, SkippedAsset> read_skipped(const std::filesystem::path& folder);

/// Takes assets, by their names in the job, off every shard's list. No shard may be running.
void forget_skipped(const std::filesystem::path& folder, const std::set<std::string>& names);

class SkippedList {
 public:
  explicit SkippedList(std::filesystem::path file) : file_(std::move(file)) {}

  /// As FrameSink::skip. An asset is in the file at once, and all its frames after `close`.
  void add(const BadInput& input, const FrameKeys& keys, const Selection::Run& run,
           uint64_t frames);
  void close();

 private:
  std::filesystem::path file_;
  std::map<std::filesystem::path, SkippedAsset> assets_;
};

}  // namespace shadekiln
