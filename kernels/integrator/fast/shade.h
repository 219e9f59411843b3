// The shading pass: from a hit buffer to colour images.
#pragma once

#include <span>

#include "kernels/exec/executor.h"
#include "kernels/film/film.h"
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

  [[nodiscard]] SK_HD PixelSum sum_so_far(size_t index) const {
    return hits.first_sample == 0 ? PixelSum{Rgbf(0), 0} : sums[index];
  }

  SK_HD void finish(size_t index, const PixelSum& sum) const {
    if (hits.first_sample + hits.layer_count < sample_count) sums[index] = sum;
    else images.store(index, film.develop(sum, static_cast<float>(sample_count)));
  }

  /// `samples` has one for each layer. They are added in order, so the total does not depend on how
  /// they are split into passes.
  SK_HD void add_and_finish(uint32_t frame, const Vec2i& pixel, const PixelSum* samples) const {
    const size_t index = batch.pixel_index(frame, pixel);
    PixelSum sum = sum_so_far(index);
    for (int layer = 0; layer < hits.layer_count; ++layer)
      sum = {sum.radiance + samples[layer].radiance, sum.covered + samples[layer].covered};
    finish(index, sum);
  }

  /// For a pixel with no hit in this pass. `empty` is one with no hit in any.
  SK_HD void leave_empty(size_t index, const DevelopedPixel& empty) const {
    if (hits.layer_count == sample_count) images.store(index, empty);
    else finish(index, sum_so_far(index));
  }
};

/// Light from directional and point lights of no size, without shadows. The pass that holds the
/// last sample writes the images.
void shade(const Executor& executor, const ShadePass& pass, Precision precision);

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

/// The bytes of scratch memory that `shade_in_waves` needs for each tile of a wave.
size_t wave_bytes_per_tile(int layers, uint32_t most_lights);

/// As `shade_paths`, with no bounces and no shadow catchers.
void shade_in_waves(const Executor& executor, const ShadePass& pass, const Transport& transport,
                    uint32_t most_lights, std::span<std::byte> scratch);

/// The first step of each of these.
void fill_untouched_tiles(const Executor& executor, const ShadePass& pass);

}  // namespace shadekiln
