#include "kernels/exec/memory.h"
#include "kernels/film/labels.h"
#include "kernels/raster/launch_pixels.h"
#include "kernels/scene/intersection.h"

namespace shadekiln {
namespace {

struct LabelPixel {
  BatchView batch;
  HitBuffer hits;
  Labels labels;
  bool needs_surface;
  SlotSet wanted_slots;

  SK_HD void operator()(uint32_t frame_index, const Vec2i& pixel) const {
    const Frame frame = load(batch.frames + frame_index);
    const Hit hit = hits.at(frame_index, 0, pixel);
    const size_t index = batch.pixel_index(frame_index, pixel);
    const auto put = [&]<class Value>(Value* image, const auto& value_of) {
      if (image != nullptr) image[index] = hit.missed() ? Value(0) : Value(value_of());
    };
    put(labels.depth, [&] { return hit.depth(frame.orthographic); });
    put(labels.instance, [&] { return frame.instances[find_instance(frame, hit.triangle())].id; });
    put(labels.mask, [] { return 1; });
    if (!needs_surface) return;

    SlotStorage storage;
    const Surface surface =
        hit.missed() ? Surface{}
                     : Intersection::from_camera(frame, hit, hits.position(0, pixel), kSubpixels)
                           .textured(storage, wanted_slots);
    const auto parameter = [&](int slot) {
      return slot == kNoSlot ? Vec3f(0) : surface.slots[slot];
    };
    put(labels.normal, [&] { return surface.basis.normal; });
    put(labels.normal_camera,
        [&] { return surface.basis.normal * batch.frames[frame_index].camera_axes; });
    put(labels.position, [&] { return surface.position + batch.frames[frame_index].origin; });
    put(labels.uv, [&] { return surface.uv; });
    put(labels.albedo, [&] { return parameter(surface.material->albedo_slot); });
    put(labels.roughness, [&] { return parameter(surface.material->roughness_slot).x; });
    put(labels.metallic, [&] { return parameter(surface.material->metallic_slot).x; });
  }
};

}  // namespace

void write_labels(const Executor& executor, const BatchView& batch, const HitBuffer& hits,
                  const Labels& labels) {
  const bool needs_parameters =
      labels.albedo != nullptr || labels.roughness != nullptr || labels.metallic != nullptr;
  const bool needs_surface = labels.normal != nullptr || labels.normal_camera != nullptr ||
                             labels.position != nullptr || labels.uv != nullptr || needs_parameters;
  launch_pixels<5>(executor, batch.frame_count, batch.size,
                   LabelPixel{batch, hits, labels, needs_surface,
                              needs_parameters ? kEverySlot : 1U << kNormalMapSlot});
}

}  // namespace shadekiln
