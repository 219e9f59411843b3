// The samples that are to be taken, pixel by pixel. The integrator takes them a wave at a time, and
// leaves each one's light in a slot of its own, so that the film can add them up in order.
#pragma once

#include "kernels/exec/atomics.h"
#include "kernels/exec/memory.h"
#include "kernels/film/film.h"
#include "kernels/scene/hit_buffer.h"

namespace shadekiln {

/// One pixel's samples, which lie together.
struct alignas(8) PixelRun {
  uint32_t pixel;  ///< In the batch
  uint32_t first;  ///< In the list
};

struct SampleList {
  /// The most samples in a run
  static constexpr uint32_t kLongestRun = 2 * kMaxLayers;

  PixelRun* runs;
  uint64_t* totals;  ///< The runs × 2³², plus the samples. One addition keeps both in one order.

  SK_HD void add(size_t pixel, uint32_t samples) const {
    const uint64_t before = add_in_groups(*totals, uint64_t{1} << 32U | samples);
    runs[before >> 32U] = {static_cast<uint32_t>(pixel), static_cast<uint32_t>(before)};
  }
};

/// Whole runs of a list, whose samples fill the slots from 0.
struct alignas(16) SampleSpan {
  const PixelRun* runs;
  uint32_t run_count;
  uint32_t first;
  uint32_t count;

  /// Up to `run_count`, which gives the end.
  [[nodiscard]] SK_HD uint32_t first_slot(uint32_t run) const {
    return run < run_count ? load(runs + run).first - first : count;
  }

  /// The first run that starts at or after a slot
  [[nodiscard]] SK_HD uint32_t run_from(uint32_t slot) const {
    // Where all runs are of one length, this guess is right.
    const auto guess =
        static_cast<uint32_t>(std::ceil((static_cast<float>(slot) - 0.5F) /
                                        static_cast<float>(count) * static_cast<float>(run_count)));
    if (guess > 0 && first_slot(guess - 1) < slot && first_slot(guess) >= slot) return guess;
    uint32_t low = 0;
    for (uint32_t high = run_count; low < high;) {
      const uint32_t middle = (low + high) / 2;
      if (first_slot(middle) < slot) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  [[nodiscard]] SK_HD uint32_t run_of(uint32_t slot) const { return run_from(slot + 1) - 1; }

  /// The runs that start from slot `begin` and before `end`.
  [[nodiscard]] SK_HD SampleSpan part(uint32_t begin, uint32_t end) const {
    const uint32_t from = run_from(begin);
    const uint32_t to = run_from(end);
    return {runs + from, to - from, first + first_slot(from), first_slot(to) - first_slot(from)};
  }
};

struct alignas(16) LightSlot {
  Rgbf light;
  float more;
};

/// Arrays with a slot for each sample of a wave. The unbiased estimator needs only their total, so
/// there the first three are one array, and the rest are null.
struct SampleSlots {
  LightSlot* emitted;      ///< What the camera sees as it is; and the sample's alpha
  LightSlot* direct;       ///< The first surface's light from the lights
  LightSlot* indirect;     ///< All other light, with that of even environments
  LightSlot* unshadowed;   ///< What `direct` would be with nothing in the way
  LightSlot* reflectance;  ///< The weight of the first surface's ray, and its mean if that is glass
                           ///< or a mirror
  LightSlot* geometry;     ///< The first surface's shading normal, and its depth

  [[nodiscard]] SK_HD bool are_split() const { return unshadowed != nullptr; }
};

/// No other lane of the launch may add to the same slot.
SK_HD inline void add_light(LightSlot* slots, uint32_t slot, const Rgbf& light) {
  if (!(max_component(light) > 0)) return;
  const LightSlot before = load_fresh(slots + slot);
  store(slots + slot, {before.light + light, before.more});
}

}  // namespace shadekiln
