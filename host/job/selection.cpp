#include "host/job/selection.h"

#include <unordered_map>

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

/// The first frame of a shard that is a stretch of them.
uint64_t start_of_stretch(uint64_t frames, unsigned __int128 index, uint64_t count) {
  return static_cast<uint64_t>(frames * index / count);
}

Selection of_finite(const Job& job, const Shard& shard) {
  using Run = Selection::Run;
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
  const uint64_t first = start_of_stretch(job.frame_count(), shard.index, shard.count);
  const uint64_t end = start_of_stretch(job.frame_count(), shard.index + 1, shard.count);
  return {end - first, [=](uint64_t variant) -> std::optional<Run> {
            const uint64_t frame = max(variant * views, first);
            if (frame >= end) return std::nullopt;
            return Run{frame / views, frame % views, min(views, end - frame / views * views)};
          }};
}

/// The parts share each variant's views.
Selection part_of(const Selection& whole, const Shard& part) {
  const auto share = [part](uint64_t total, uint64_t turn) { return total * turn / part.count; };
  return {share(whole.frame_count, part.index + 1) - share(whole.frame_count, part.index),
          [=](uint64_t variant) -> std::optional<Selection::Run> {
            for (std::optional<Selection::Run> run; (run = whole.next(variant));
                 variant = run->variant + 1) {
              // By a hash, so that variants of one view are shared out too.
              const uint64_t turn =
                  (hash_number(run->variant, 0) % part.count + part.index) % part.count;
              const uint64_t views = run->end - run->first;
              const Selection::Run own{run->variant, run->first + share(views, turn),
                                       run->first + share(views, turn + 1)};
              if (own.first < own.end) return own;
            }
            return std::nullopt;
          },
          whole.is_first_share&& part.index == 0};
}

/// A shard's views of each variant, in a job that has changed since its frames were dealt.
class EarlierDeal {
 public:
  EarlierDeal(const FrameKeys& keys, const FrameKeys& dealt, const Shard& shard)
      : keys_(keys), dealt_(dealt), shard_(shard), dealt_steps_(dealt.axes.size()) {
    for (size_t axis = 0; axis < dealt.axes.size(); ++axis) {
      for (const uint64_t hash : dealt.axes[axis].hashes)
        dealt_steps_[axis].emplace(hash, dealt_steps_[axis].size());
    }
  }

  [[nodiscard]] Selection::Run run_of(uint64_t variant) const {
    const std::vector<size_t> steps = keys_.steps_of(variant);
    const auto hash_at = [&](size_t axis) { return keys_.axes[axis].hashes[steps[axis]]; };
    const auto whole_if_ours = [&](uint64_t turn) {
      return Selection::Run{variant, 0, turn % shard_.count == shard_.index ? keys_.views : 0};
    };
    if (const std::optional<size_t> axis = dealt_.asset_axis) {
      const auto found = dealt_steps_[*axis].find(hash_at(*axis));
      if (found == dealt_steps_[*axis].end()) return whole_if_ours(hash_at(*axis));
      if (dealt_steps_[*axis].size() >= shard_.count) return whole_if_ours(found->second);
    }

    uint64_t earlier = variant / keys_.variants_per_repeat();
    bool was_dealt = earlier < dealt_.repeats && keys_.views == dealt_.views;
    for (size_t axis = 0; was_dealt && axis < steps.size(); ++axis) {
      const auto found = dealt_steps_[axis].find(hash_at(axis));
      was_dealt = found != dealt_steps_[axis].end();
      if (was_dealt) earlier = earlier * dealt_steps_[axis].size() + found->second;
    }
    if (!was_dealt) return whole_if_ours(hash_number(keys_.hash_of(variant), 0));
    const auto view_at = [&](uint64_t index) {
      const uint64_t first = earlier * keys_.views;
      return clamp(start_of_stretch(dealt_.frame_count(), index, shard_.count), first,
                   first + keys_.views) -
             first;
    };
    return {variant, view_at(shard_.index), view_at(shard_.index + 1)};
  }

 private:
  const FrameKeys& keys_;
  FrameKeys dealt_;
  Shard shard_;
  std::vector<std::unordered_map<uint64_t, size_t>> dealt_steps_;  ///< By their hashes
};

}  // namespace

Selection Selection::of(const Job& job, const Shard& shard) {
  Selection selection = job.is_endless() ? of_endless(job, shard) : of_finite(job, shard);
  selection.is_first_share = shard.index == 0;
  return selection;
}

Selection Selection::of(const Job& job, const Shard& shard, const Shard& part) {
  const uint64_t assets = swept_asset_count(job);
  const uint64_t count = shard.count * part.count;
  if (assets >= count || job.is_endless())
    return of(job, {shard.index + shard.count * part.index, count});
  if (assets < shard.count) return of(job, {shard.index * part.count + part.index, count});
  return part_of(of(job, shard), part);  // There are too few assets to go round.
}

Selection Selection::of(const Job& job, const FrameKeys& dealt, const Shard& shard,
                        const Shard& part) {
  if (dealt.has_same_frames(job.keys())) return of(job, shard, part);
  const auto deal = std::make_shared<const EarlierDeal>(job.keys(), dealt, shard);
  Selection whole{0,
                  [deal, end = job.variant_count()](uint64_t variant) -> std::optional<Run> {
                    for (; variant < end; ++variant) {
                      if (const Run run = deal->run_of(variant); run.first < run.end) return run;
                    }
                    return std::nullopt;
                  },
                  shard.index == 0};
  for (std::optional<Run> run = whole.next(0); run; run = whole.next(run->variant + 1))
    whole.frame_count += run->end - run->first;
  return part_of(whole, part);
}

uint64_t swept_asset_count(const Job& job) {
  const auto axis = std::ranges::find_if(job.axes(), &Axis::sweeps_assets);
  return axis == job.axes().end() ? 0 : axis->size();
}

}  // namespace shadekiln
