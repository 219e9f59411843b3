// The shading pass: from a hit buffer to colour images.
#pragma once

#include "kernels/encode/film.h"
#include "kernels/exec/executor.h"
#include "kernels/scene/hit_buffer.h"

namespace shadekiln {

struct ShadePass {
  BatchView batch;
  HitBuffer hits;
  Film film;
  ColorImages images;
  PixelSum* sums;  ///< Carries totals from pass to pass. Unused if one pass has every sample.
  int sample_count;

  float sample_spacing;  ///< In subpixels.

  // `OneSample` promises that sample_count is 1.

  template <bool OneSample>
  [[nodiscard]] SK_HD PixelSum sum_so_far(size_t index) const {
    return OneSample || hits.first_sample == 0 ? PixelSum{Rgbf(0), 0} : sums[index];
  }

  template <bool OneSample>
  SK_HD void finish(size_t index, const PixelSum& sum) const {
    if (OneSample) images.store(index, film.develop(sum, 1));
    else if (hits.first_sample + hits.layer_count < sample_count) sums[index] = sum;
    else images.store(index, film.develop(sum, static_cast<float>(sample_count)));
  }

  /// For a pixel with no hit in this pass. `empty` is one with no hit in any.
  template <bool OneSample>
  SK_HD void leave_empty(size_t index, const DevelopedPixel& empty) const {
    if (OneSample || hits.layer_count == sample_count) images.store(index, empty);
    else finish<false>(index, sum_so_far<false>(index));
  }
};

/// Light from directional and point lights of no size, without shadows. The touched tiles must be
/// listed. `detailed` is whether any material varies or uses its tangent. The pass that holds the
/// last sample writes the images.
void shade(const Executor& executor, const ShadePass& pass, Precision precision, bool detailed);

/// How light gets to the camera, for the frames that `shade` is too simple for.
struct Transport {
  Precision precision;
  int bounces;
  bool shadows;
  bool shows_environment;
};

/// As `shade`, with shadows, soft lights and bounces. The frames need their BVH.
void shade_paths(const Executor& executor, const ShadePass& pass, const Transport& transport,
                 uint32_t most_lights);

/// The first step of both.
void fill_untouched_tiles(const Executor& executor, const ShadePass& pass);

}  // namespace shadekiln
