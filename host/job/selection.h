// Some of a job's frames.
#pragma once

#include "host/job/job.h"

namespace shadekiln {

/// `--shard I/N`
struct Shard {
  uint64_t index = 0;
  uint64_t count = 1;

  /// Throws InputError.
  static Shard parse(std::string_view text);
};

struct Selection {
  /// Views [first, end) of one variant.
  struct Run {
    uint64_t variant;
    uint64_t first;
    uint64_t end;
  };

  uint64_t frame_count;
  /// The run of the first selected variant at or after this one.
  std::function<std::optional<Run>(uint64_t)> next;
  /// One of a job's shares reports what none of them renders.
  bool is_first_share = false;

  /// Where every shard can have an asset, assets are dealt out in turn, so that each is loaded
  /// once. Otherwise a shard is a stretch of frames.
  static Selection of(const Job& job, const Shard& shard);
  /// A share of that shard, for one of the devices that work on it.
  static Selection of(const Job& job, const Shard& shard, const Shard& part);
  /// The same for a job whose shards began when it had the frames `dealt`. Those stay with their
  /// shards, so that none is rendered twice or never; later ones go by their hashes.
  static Selection of(const Job& job, const FrameKeys& dealt, const Shard& shard,
                      const Shard& part);
};

/// How many assets the job's shards can be dealt; 0 if it sweeps over none.
uint64_t swept_asset_count(const Job& job);

}  // namespace shadekiln
