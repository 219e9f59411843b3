// Visibility's one hook: whether a triangle is there for one of the camera's samples.
#pragma once

#include "kernels/exec/memory.h"
#include "kernels/material/opacity.h"
#include "kernels/math/sobol.h"
#include "kernels/scene/hit_buffer.h"

namespace shadekiln {

/// One triangle, as a frame's camera meets it.
class CameraCoverage {
 public:
  SK_HD CameraCoverage(const Frame* frame, uint32_t instance, uint32_t triangle)
      : frame_(frame),
        instance_(instance),
        triangle_(triangle),
        material_(frame->instances[instance].materials +
                  frame->instances[instance].mesh.triangles[triangle].material) {}

  [[nodiscard]] SK_HD bool is_culled(bool front) const { return material_->single_sided && !front; }

  /// A pixel's samples are stratified, and each triangle has them in another order.
  [[nodiscard]] SK_HD bool covers_sample(const HitBuffer& hits, int layer,
                                         const Vec2i& pixel) const {
    if (material_->opaque) return true;
    const Ray ray = frame_->draws[instance_].object_rays.through(hits.position(layer, pixel),
                                                                 frame_->orthographic);
    const float opacity = opacity_along(frame_->instances + instance_, triangle_, ray);
    if (opacity == 0 || opacity == 1 || hits.first_sample == HitBuffer::kLabels)
      return opacity > 0.5F;
    const uint32_t key =
        hash(pixel_key(*frame_, pixel), frame_->instances[instance_].first_triangle + triangle_);
    return opacity > Sampler(key, hits.first_sample + layer).next_1d();
  }

 private:
  const Frame* frame_;
  uint32_t instance_;
  uint32_t triangle_;
  const Material* material_;
};

/// The same, for a mesh that is opaque all over and has one sidedness.
struct FullCoverage {
  bool single_sided;

  [[nodiscard]] SK_HD bool is_culled(bool front) const { return single_sided && !front; }
  SK_HD static bool covers_sample(const HitBuffer& /*hits*/, int /*layer*/,
                                  const Vec2i& /*pixel*/) {
    return true;
  }
};

}  // namespace shadekiln
