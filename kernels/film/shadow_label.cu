#include "kernels/exec/memory.h"
#include "kernels/film/labels.h"
#include "kernels/light/path_vertex.h"
#include "kernels/raster/launch_tiles.h"

namespace shadekiln {
namespace {

struct ShadowPixel {
  static constexpr int kBlocksPerMultiprocessor = 4;
  BatchView batch;
  HitBuffer hits;
  float* shadow;
  uint32_t samples;

  SK_HD const HitBuffer& hit_buffer() const { return hits; }

  SK_HD void operator()(uint32_t frame_index, const Vec2i& pixel) const {
    const Hit hit = hits.at(frame_index, 0, pixel);
    float& result = shadow[batch.pixel_index(frame_index, pixel)];
    result = 0;
    if (hit.missed()) return;
    const Frame* frame = batch.frames + frame_index;
    const PathVertex vertex = PathVertex::at_center(load(frame), hits, hit, pixel);
    ShadowShare share;
    // A label takes every light, however many there are, so that hard shadows have no noise.
    for (uint32_t i = 0; i < (frame->has_soft_light ? samples : 1); ++i) {
      Sampler sampler(pixel_key(*frame, pixel), i);
      for (uint32_t light = 0; light < frame->light_count; ++light)
        share.add(
            frame, vertex,
            sample_whole_light(frame, light, vertex.surface.position, vertex.surface.basis.normal,
                               Sides::kFront, sampler.next_2d()));
    }
    result = share.value(1);
  }
};

}  // namespace

void write_shadow_label(const Executor& executor, const BatchView& batch, const HitBuffer& hits,
                        int samples, uint32_t most_lights, float* shadow) {
  const auto capped = static_cast<uint32_t>(clamp(samples, 16, 1024));
  launch_tiles(executor, batch.frame_count, size_t{capped} * (most_lights + 1),
               ShadowPixel{batch, hits, shadow, capped});
}

}  // namespace shadekiln
