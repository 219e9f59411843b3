// Adds a wave's samples to a RatioFilm.
#include "kernels/exec/launch_queue.h"
#include "kernels/film/ratio_film.h"
#include "kernels/raster/launch_pixels.h"

namespace shadekiln {

namespace {

struct CountCoverage {
  RatioFilm film;
  SampleList pilots;

  SK_HD void operator()(uint32_t frame, const Vec2i& pixel) const {
    const HitBuffer& hits = film.pass.hits;
    const size_t index = film.pass.batch.pixel_index(frame, pixel);
    const int count = hits.count_hits(frame, pixel);
    film.hits_in_pass[index] = static_cast<uint8_t>(count);
    if (count == 0 && !film.shows_environment) return;
    if (film.hits[index] == 0) {
      store(film.estimates + index, {});
      // This stands for a pixel that the pilot samples do not reach.
      const auto samples = static_cast<uint32_t>(film.pass.sample_count);
      film.wanted[index] = {samples, samples};
    }
    film.hits[index] += film.shows_environment ? hits.layer_count : count;
    if (hits.first_sample == 0) pilots.add(index, film.pilot_samples);
  }
};

template <SampleKind Kind>
struct AddRatioSamples {
  RatioFilm film;
  const SampleSpan* span;
  SampleSlots slots;

  SK_HD void operator()(uint32_t run) const {
    const SampleSpan samples = load(span);
    const uint32_t pixel = load(samples.runs + run).pixel;
    const float even_light =
        Kind == SampleKind::kPilot
            ? mean(film.pass.batch.frames[film.pass.batch.frame_at(pixel)].light_tree.even_radiance)
            : 0;
    PixelEstimate sums = load_fresh(film.estimates + pixel);
    for (uint32_t slot = samples.first_slot(run), end = samples.first_slot(run + 1); slot < end;
         ++slot)
      add(slot, even_light, sums);
    store(film.estimates + pixel, sums);
  }

  /// A miss has zeros in all of its slots, unless the environment shows.
  SK_HD void add(uint32_t slot, float even_light, PixelEstimate& sums) const {
    const LightSlot geometry =
        Kind == SampleKind::kUntraced ? LightSlot{} : load(slots.geometry + slot);
    const LightSlot emitted = load(slots.emitted + slot);
    const Rgbf unshadowed = load(slots.unshadowed + slot).light;
    const auto [reflectance, mirrored] = load(slots.reflectance + slot);
    const float counts = geometry.more > 0 || emitted.more > 0 ? 1 : 0;
    sums.count += counts;
    sums.mirror_reflectance += mirrored;
    sums.emitted += emitted.light;
    sums.alpha += emitted.more;
    sums.normal += geometry.light;
    sums.depth += geometry.more;
    sums.direct.all_untraced += unshadowed;
    sums.indirect.all_untraced += reflectance;
    if constexpr (Kind != SampleKind::kUntraced) {
      sums.traced_count += counts;
      sums.direct.untraced += unshadowed;
      sums.direct.untraced_squares += square(mean(unshadowed));
      sums.direct.add_traced(load(slots.direct + slot).light, mean(unshadowed));
      sums.indirect.untraced += reflectance;
      sums.indirect.untraced_squares += square(mean(reflectance));
      LightSlot indirect{load(slots.indirect + slot).light, mean(reflectance)};
      if (Kind == SampleKind::kPilot && mean(indirect.light) > mean(sums.brightest)) {
        const LightSlot dimmer{sums.brightest, sums.brightest_reflectance};
        sums.brightest = indirect.light;
        sums.brightest_reflectance = indirect.more;
        indirect = dimmer;
      }
      sums.add_indirect(indirect.light, indirect.more);
    }
    if constexpr (Kind == SampleKind::kPilot)
      sums.detail_squares += mean(square(emitted.light + unshadowed + reflectance * even_light));
  }
};

}  // namespace

void count_coverage(const Executor& executor, const RatioFilm& film, const SampleList& pilots) {
  launch_pixels<8>(executor, film.pass.batch.frame_count, film.pass.batch.size,
                   CountCoverage{film, pilots});
}

void add_ratio_samples(const Executor& executor, const RatioFilm& film, SampleKind kind,
                       const SampleSpan* span, const SampleSlots& slots) {
  const auto add = [&]<SampleKind Kind>() {
    launch_over(executor, &span->run_count, AddRatioSamples<Kind>{film, span, slots});
  };
  if (kind == SampleKind::kPilot) add.operator()<SampleKind::kPilot>();
  else if (kind == SampleKind::kTraced) add.operator()<SampleKind::kTraced>();
  else add.operator()<SampleKind::kUntraced>();
}

}  // namespace shadekiln
