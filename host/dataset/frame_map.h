// Where listed frames lie in a job as it is now, and which of its frames are accounted for.
#pragma once

#include <unordered_map>

#include "host/dataset/listing.h"
#include "host/dataset/skipped_list.h"

namespace shadekiln {

class FrameMap {
 public:
  explicit FrameMap(const FrameKeys& keys) : keys_(keys) {}

  /// Its variant's index, or nothing if the job has no such frame.
  std::optional<uint64_t> variant_of(const ListedFrame& frame);

  /// Returns whether the job has it.
  bool cover(const ListedFrame& frame);
  void cover(const std::map<std::string, SkippedAsset>& skipped);

  /// The stretches of the job's frames that are not covered, as their first indices and their ends.
  std::vector<std::pair<uint64_t, uint64_t>> gaps();
  uint64_t missing_count();

 private:
  std::optional<uint64_t> find_variant(uint64_t hash, uint64_t repeat, uint64_t index_then);
  void cover(uint64_t first, uint64_t end);

  const FrameKeys& keys_;
  std::unordered_map<uint64_t, uint64_t> variants_;  ///< By their hashes, of those repeats
  std::set<uint64_t> searched_repeats_;
  std::optional<std::pair<uint64_t, uint64_t>> last_found_;
  std::vector<std::pair<uint64_t, uint64_t>> covered_;
};

}  // namespace shadekiln
