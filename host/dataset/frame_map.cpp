#include "host/dataset/frame_map.h"

namespace shadekiln {

std::optional<uint64_t> FrameMap::find_variant(uint64_t hash, uint64_t repeat,
                                               uint64_t index_then) {
  if (last_found_ && last_found_->first == hash) return last_found_->second;
  if (repeat >= keys_.repeats) return std::nullopt;
  // A job can have far more variants than were ever rendered, so they are searched only where its
  // order has changed.
  uint64_t variant = index_then / keys_.views;
  if (variant >= keys_.variant_count() || keys_.hash_of(variant) != hash) {
    const uint64_t count = keys_.variants_per_repeat();
    if (searched_repeats_.insert(repeat).second) {
      for (uint64_t i = repeat * count; i < (repeat + 1) * count; ++i)
        variants_[keys_.hash_of(i)] = i;
    }
    const auto found = variants_.find(hash);
    if (found == variants_.end()) return std::nullopt;
    variant = found->second;
  }
  last_found_ = {hash, variant};
  return variant;
}

std::optional<uint64_t> FrameMap::variant_of(const ListedFrame& frame) {
  if (frame.view >= keys_.views) return std::nullopt;
  return find_variant(frame.variant, frame.repeat, frame.index);
}

void FrameMap::cover(uint64_t first, uint64_t end) {
  if (!covered_.empty() && covered_.back().second == first) covered_.back().second = end;
  else if (first < end) covered_.emplace_back(first, end);
}

bool FrameMap::cover(const ListedFrame& frame) {
  const std::optional<uint64_t> variant = variant_of(frame);
  if (variant) cover(*variant * keys_.views + frame.view, *variant * keys_.views + frame.view + 1);
  return variant.has_value();
}

void FrameMap::cover(const std::map<std::string, SkippedAsset>& skipped) {
  for (const auto& [path, asset] : skipped) {
    for (const SkippedRun& run : asset.runs) {
      const std::optional<uint64_t> variant = find_variant(run.variant, run.repeat, run.index);
      if (variant && run.first < keys_.views)
        cover(*variant * keys_.views + run.first,
              *variant * keys_.views + min(run.end, keys_.views));
    }
  }
}

std::vector<std::pair<uint64_t, uint64_t>> FrameMap::gaps() {
  std::ranges::sort(covered_);
  std::vector<std::pair<uint64_t, uint64_t>> gaps;
  uint64_t reached = 0;
  for (const auto& [first, end] : covered_) {
    if (first > reached) gaps.emplace_back(reached, first);
    reached = max(reached, end);
  }
  if (reached < keys_.frame_count()) gaps.emplace_back(reached, keys_.frame_count());
  return gaps;
}

uint64_t FrameMap::missing_count() {
  uint64_t count = 0;
  for (const auto& [first, end] : gaps()) count += end - first;
  return count;
}

}  // namespace shadekiln
