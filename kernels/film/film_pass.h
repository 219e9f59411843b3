// One pass over some of each pixel's samples, and the sums that it carries to the next.
#pragma once

#include "kernels/exec/executor.h"
#include "kernels/film/film.h"
#include "kernels/scene/hit_buffer.h"

namespace shadekiln {

struct FilmPass {
  BatchView batch;
  HitBuffer hits;
  Film film;
  ColorImages images;
  PixelSum* sums;  ///< Carries totals from pass to pass. Unused if one pass has every sample.
  int sample_count;

  float sample_spacing;  ///< In subpixels.

  [[nodiscard]] SK_HD PixelSum sum_so_far(size_t index) const {
    return hits.first_sample == 0 ? PixelSum{Rgbf(0), 0} : sums[index];
  }

  SK_HD void finish(size_t index, const PixelSum& sum) const {
    if (hits.first_sample + hits.layer_count < sample_count) sums[index] = sum;
    else images.store(index, film.develop(sum, static_cast<float>(sample_count)));
  }

  /// For a pixel with no hit in this pass. `empty` is one with no hit in any.
  SK_HD void leave_empty(size_t index, const DevelopedPixel& empty) const {
    if (hits.layer_count == sample_count) images.store(index, empty);
    else finish(index, sum_so_far(index));
  }
};

}  // namespace shadekiln
