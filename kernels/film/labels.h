// The outputs that describe what each pixel's centre sees, with no blending.
#pragma once

#include "kernels/exec/executor.h"
#include "kernels/scene/hit_buffer.h"

namespace shadekiln {

/// A batch's label images; null ones are not wanted. A miss is 0 in all of them.
struct Labels {
  float* depth = nullptr;
  uint32_t* instance = nullptr;
  uint8_t* mask = nullptr;  ///< 1 where something is hit
  Vec3f* normal = nullptr;
  Vec3f* normal_camera = nullptr;  ///< x right, y up, z towards the viewer
  Vec3f* position = nullptr;
  Vec2f* uv = nullptr;
  Rgbf* albedo = nullptr;  ///< These three are 0 for a model that has no such parameter.
  float* roughness = nullptr;
  float* metallic = nullptr;
};

/// `hits` has one layer, at the pixel centres.
void write_labels(const Executor& executor, const BatchView& batch, const HitBuffer& hits,
                  const Labels& labels);

/// The share of direct light that is blocked, from 16 to 1024 samples of each soft light; 1 where
/// no light faces the surface. The frames need their BVH.
void write_shadow_label(const Executor& executor, const BatchView& batch, const HitBuffer& hits,
                        int samples, uint32_t most_lights, float* shadow);

}  // namespace shadekiln
