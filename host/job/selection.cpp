#include "host/job/selection.h"

#include "host/base/text.h"
#include "kernels/exec/portable.h"

namespace shadekiln {

Shard Shard::parse(std::string_view text) {
  constexpr int64_t kMaxShards = 1'000'000;
  const size_t slash = min(text.find('/'), text.size());
  const int64_t index = parse_integer(trim(text.substr(0, slash))).value_or(-1);
  const int64_t count = parse_integer(trim(text.substr(min(slash + 1, text.size())))).value_or(0);
  if (index < 0 || index >= count || count > kMaxShards)
    throw InputError("--shard {}: expected I/N, with I from 0 to N - 1 and N at most {}",
                     excerpt(text), kMaxShards);
  return {static_cast<uint64_t>(index), static_cast<uint64_t>(count)};
}

Selection Selection::of(const Job& job, const Shard& shard) {
  const uint64_t views = job.view_count();
  const auto axis = std::ranges::find_if(job.axes(), &Axis::sweeps_assets);
  if (axis != job.axes().end() && axis->size() >= shard.count) {
    const uint64_t assets = axis->size();
    const uint64_t stride = job.stride_of(axis - job.axes().begin());
    return {job.frame_count() / assets * divide_rounding_up(assets - shard.index, shard.count),
            [=, variants = job.variant_count()](uint64_t variant) -> std::optional<Run> {
              while (variant / stride % assets % shard.count != shard.index)
                variant += stride - variant % stride;
              if (variant >= variants) return std::nullopt;
              return Run{variant, 0, views};
            }};
  }
  const uint64_t first = job.frame_count() * shard.index / shard.count;
  const uint64_t end = job.frame_count() * (shard.index + 1) / shard.count;
  return {end - first, [=](uint64_t variant) -> std::optional<Run> {
            const uint64_t frame = max(variant * views, first);
            if (frame >= end) return std::nullopt;
            return Run{frame / views, frame % views, min(views, end - frame / views * views)};
          }};
}

}  // namespace shadekiln
