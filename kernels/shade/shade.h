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
  int first_sample;      ///< The sample that the first layer holds.
  float sample_spacing;  ///< In subpixels.
};

/// `detailed` is whether any material varies or uses its tangent. The pass that holds the last
/// sample writes the images.
void shade(const Executor& executor, const ShadePass& pass, Precision precision, bool detailed);

}  // namespace shadekiln
