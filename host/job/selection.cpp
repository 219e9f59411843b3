#include "host/job/selection.h"

#include "host/base/files.h"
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

namespace {

/// The deal moves on with each repeat, so that no shard is left for ever with the same few assets.
Selection of_endless(const Job& job, const Shard& shard) {
  const auto axis = std::ranges::find_if(job.axes(), &Axis::sweeps_assets);
  const uint64_t per_repeat = job.variants_per_repeat();
  const uint64_t assets = max<uint64_t>(swept_asset_count(job), 1);
  const uint64_t stride =
      axis == job.axes().end() ? per_repeat : job.stride_of(axis - job.axes().begin());
  return {job.frame_count() / shard.count,
          [=, variants = job.variant_count(),
           views = job.view_count()](uint64_t variant) -> std::optional<Selection::Run> {
            while ((variant / stride % assets + variant / per_repeat) % shard.count != shard.index)
              variant += stride - variant % stride;
            if (variant >= variants) return std::nullopt;
            return Selection::Run{variant, 0, views};
          }};
}

}  // namespace

Selection Selection::of(const Job& job, const Shard& shard) {
  if (job.is_endless()) return of_endless(job, shard);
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
  const auto start_of = [&](unsigned __int128 index) {
    return static_cast<uint64_t>(job.frame_count() * index / shard.count);
  };
  const uint64_t first = start_of(shard.index);
  const uint64_t end = start_of(shard.index + 1);
  return {end - first, [=](uint64_t variant) -> std::optional<Run> {
            const uint64_t frame = max(variant * views, first);
            if (frame >= end) return std::nullopt;
            return Run{frame / views, frame % views, min(views, end - frame / views * views)};
          }};
}

Selection Selection::of(const Job& job, const Shard& shard, const Shard& part) {
  const uint64_t assets = swept_asset_count(job);
  const uint64_t count = shard.count * part.count;
  if (assets >= count || job.is_endless())
    return of(job, {shard.index + shard.count * part.index, count});
  if (assets < shard.count) return of(job, {shard.index * part.count + part.index, count});

  // There are too few assets to go round, so the parts share each variant's views.
  const Selection whole = of(job, shard);
  const auto share = [part](uint64_t total, uint64_t turn) { return total * turn / part.count; };
  return {share(whole.frame_count, part.index + 1) - share(whole.frame_count, part.index),
          [=](uint64_t variant) -> std::optional<Run> {
            for (std::optional<Run> run; (run = whole.next(variant)); variant = run->variant + 1) {
              // By a hash, so that variants of one view are shared out too.
              const uint64_t turn =
                  (hash_number(run->variant, 0) % part.count + part.index) % part.count;
              const Run own{run->variant, share(run->end, turn), share(run->end, turn + 1)};
              if (own.first < own.end) return own;
            }
            return std::nullopt;
          }};
}

uint64_t swept_asset_count(const Job& job) {
  const auto axis = std::ranges::find_if(job.axes(), &Axis::sweeps_assets);
  return axis == job.axes().end() ? 0 : axis->size();
}

}  // namespace shadekiln
