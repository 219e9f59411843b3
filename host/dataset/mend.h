// Puts right the lists and the tar files that a kill or a power cut has left.
#pragma once

#include "host/dataset/listing.h"

namespace shadekiln {

struct Mending {
  RunningShards running{};    ///< They are left alone.
  bool is_one_shard = false;  ///< So are all that the listing does not hold.
  /// Further frames to unlist, by their shards' suffixes and the offsets of their lines.
  std::set<std::pair<std::string, uint64_t>> unwanted{};
  std::set<std::string> damaged_tars{};  ///< To be made again from the files that are listed

  void unlist(const Listing& listing, const ListedFrame& frame) {
    unwanted.emplace(listing.suffix_of(frame), frame.offset);
  }
};

/// Drops damaged lines, second entries of a frame, and frames that their tar file has lost. Whole
/// frames in a tar file that no line lists are listed again, and the rest is cut off. Loose files
/// are left to the writer. The dataset must be locked. Returns whether the listing is out of date.
bool mend(const Listing& listing, const Json& description, const Mending& mending);

}  // namespace shadekiln
