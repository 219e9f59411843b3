// The outputs that describe what each pixel's centre sees, with no blending.
#pragma once

#include "kernels/exec/executor.h"
#include "kernels/scene/hit_buffer.h"

namespace shadekiln {

/// A batch's label images; null ones are not wanted. A miss is 0 in all of them.
struct Labels {
  float* depth;
  Vec3f* normal;
  uint32_t* instance;
  uint8_t* mask;  ///< 1 where something is hit
};

/// `hits` has one layer, at the pixel centres.
void write_labels(const Executor& executor, const BatchView& batch, const HitBuffer& hits,
                  const Labels& labels);

/// The share of direct light that is blocked, from 16 to 1024 samples of each soft light; 1 where
/// no light faces the surface. The frames need their BVH.
void write_shadow_label(const Executor& executor, const BatchView& batch, const HitBuffer& hits,
                        int samples, uint32_t most_lights, float* shadow);

}  // namespace shadekiln
