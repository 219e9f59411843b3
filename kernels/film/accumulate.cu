#include "kernels/exec/launch_queue.h"
#include "kernels/film/accumulate.h"
#include "kernels/raster/launch_pixels.h"

namespace shadekiln {

namespace {

struct ListAllSamples {
  FilmPass pass;
  SampleList list;
  DevelopedPixel empty;
  bool shows_environment;

  SK_HD void operator()(uint32_t frame, const Vec2i& pixel) const {
    const size_t index = pass.batch.pixel_index(frame, pixel);
    if (shows_environment || pass.hits.count_hits(frame, pixel) > 0)
      list.add(index, pass.hits.layer_count);
    else pass.leave_empty(index, empty);
  }
};

struct AddAllSamples {
  FilmPass pass;
  const SampleSpan* span;
  const LightSlot* slots;

  SK_HD void operator()(uint32_t run) const {
    const SampleSpan samples = load(span);
    const uint32_t pixel = load(samples.runs + run).pixel;
    const LightSlot* first = slots + samples.first_slot(run);
    // In order, so that the total does not depend on how they are split into passes.
    PixelSum sum = pass.sum_so_far(pixel);
    for (int layer = 0; layer < pass.hits.layer_count; ++layer) {
      const LightSlot sample = load(first + layer);
      sum = {sum.radiance + sample.light, sum.covered + sample.more};
    }
    pass.finish(pixel, sum);
  }
};

}  // namespace

void list_all_samples(const Executor& executor, const FilmPass& pass, bool shows_environment,
                      const SampleList& list) {
  launch_pixels<8>(
      executor, pass.batch.frame_count, pass.batch.size,
      ListAllSamples{pass, list, pass.film.develop({Rgbf(0), 0}, 1), shows_environment});
}

void add_all_samples(const Executor& executor, const FilmPass& pass, const SampleSpan* span,
                     const SampleSlots& slots) {
  launch_over(executor, &span->run_count, AddAllSamples{pass, span, slots.emitted});
}

}  // namespace shadekiln
