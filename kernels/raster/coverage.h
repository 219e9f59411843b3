// Visibility's one hook: whether a triangle is there for a given ray. A material that blends is
// there for a share of the rays, its opacity.
#pragma once

#include "kernels/exec/memory.h"
#include "kernels/material/texture_binding.h"
#include "kernels/math/sobol.h"
#include "kernels/scene/hit_buffer.h"

namespace shadekiln {

SK_HD inline const Material& material_of(const Instance& instance, uint32_t triangle) {
  return instance.materials[instance.mesh.triangles[triangle].material];
}

/// The share of rays that a point stops.
template <TextureCode Form = TextureCode::kCompact>
SK_HD inline float coverage_at(const TrianglePoint& point) {
  const Material& material = point.material();
  float opacity = material.opacity_binding == kNoSlot
                      ? material.slots[kOpacitySlot].x
                      : read_texture<Form>(material.bindings[material.opacity_binding], point).x;
  if (point.instance.mesh.colors != nullptr) opacity *= point.blend(point.instance.mesh.colors).w;
  return material.alpha_cutoff < 0 ? opacity : opacity >= material.alpha_cutoff ? 1 : 0;
}

/// `ray` is in the mesh's space, and `u` is uniform in [0, 1).
SK_HD SK_NOINLINE inline bool covers(const Instance* instance, uint32_t triangle, Ray ray,
                                     float u) {
  TrianglePoint point = TrianglePoint::on(load(instance), triangle);
  point.locate(ray);
  return coverage_at(point) > u;
}

/// One triangle, as a frame's camera meets it.
class CameraCoverage {
 public:
  SK_HD CameraCoverage(const Frame* frame, uint32_t instance, uint32_t triangle)
      : frame_(frame),
        instance_(instance),
        triangle_(triangle),
        material_(&material_of(frame->instances[instance], triangle)) {}

  [[nodiscard]] SK_HD bool is_culled(bool front) const { return material_->single_sided && !front; }

  /// A pixel's samples are stratified, and each triangle has them in another order.
  [[nodiscard]] SK_HD bool covers_sample(const HitBuffer& hits, int layer,
                                         const Vec2i& pixel) const {
    if (material_->opaque) return true;
    const uint32_t key =
        hash(pixel_key(*frame_, pixel), frame_->instances[instance_].first_triangle + triangle_);
    const float u = hits.first_sample == HitBuffer::kLabels
                        ? 0.5F
                        : Sampler(key, hits.first_sample + layer).next_1d();
    const Ray ray = frame_->draws[instance_].object_rays.through(hits.position(layer, pixel),
                                                                 frame_->orthographic);
    return covers(frame_->instances + instance_, triangle_, ray, u);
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
