#include "kernels/exec/launch_pixels.h"
#include "kernels/shade/labels.h"
#include "kernels/shade/surface.h"

namespace shadekiln {
namespace {

struct LabelPixel {
  BatchView batch;
  HitBuffer hits;
  Labels labels;

  SK_HD void operator()(uint32_t frame_index, const Vec2i& pixel) const {
    const Frame frame = load(batch.frames + frame_index);
    const Hit hit = hits.at(frame_index, 0, pixel);
    float depth = 0;
    Vec3f normal(0);
    uint32_t id = 0;
    if (!hit.missed()) {
      depth = hit.depth(frame.orthographic);
      id = frame.instances[find_instance(frame, hit.triangle())].id;
      if (labels.normal != nullptr) {
        SlotStorage storage;
        normal = visible_surface<true>(frame, hit, hits.position(0, pixel), kSubpixels, storage)
                     .basis.normal;
      }
    }
    const size_t index = batch.pixel_index(frame_index, pixel);
    if (labels.depth != nullptr) labels.depth[index] = depth;
    if (labels.normal != nullptr) labels.normal[index] = normal;
    if (labels.instance != nullptr) labels.instance[index] = id;
    if (labels.mask != nullptr) labels.mask[index] = hit.missed() ? 0 : 1;
  }
};

}  // namespace

void write_labels(const Executor& executor, const BatchView& batch, const HitBuffer& hits,
                  const Labels& labels) {
  launch_pixels<5>(executor, batch.frame_count, batch.size, LabelPixel{batch, hits, labels});
}

}  // namespace shadekiln
