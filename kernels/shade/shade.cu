#include "kernels/exec/launch_pixels.h"
#include "kernels/shade/direct_light.h"
#include "kernels/shade/shade.h"

namespace shadekiln {
namespace {

template <class T, bool Detailed>
struct ShadePixel {
  ShadePass pass;

  [[nodiscard]] SK_HD const Hit* first_input(uint32_t frame, const Vec2i& pixel) const {
    return &pass.hits.at(frame, 0, pixel);
  }

  SK_HD void operator()(uint32_t frame_index, const Vec2i& pixel) const {
    const Frame& frame = pass.batch.frames[frame_index];
    const size_t index = pass.batch.pixel_index(frame_index, pixel);
    // Samples are added in order, so the total does not depend on how they are split into passes.
    PixelSum sum = pass.first_sample == 0 ? PixelSum{Rgbf(0), 0} : pass.sums[index];
    for (int layer = 0; layer < pass.hits.layer_count; ++layer) {
      const Hit hit = pass.hits.at(frame_index, layer, pixel);
      if (hit.missed()) continue;
      SlotStorage storage;
      const Surface surface = visible_surface<Detailed>(
          frame, hit, pass.hits.position(layer, pixel), pass.sample_spacing, storage);
      sum.radiance += direct_light<T>(frame, surface);
      sum.covered += 1;
    }
    if (pass.first_sample + pass.hits.layer_count == pass.film.sample_count) {
      pass.film.develop(index, sum);
    } else {
      pass.sums[index] = sum;
    }
  }
};

}  // namespace

void shade(const Executor& executor, const ShadePass& pass, Precision precision, bool detailed) {
  const BatchView& batch = pass.batch;
  if (precision == Precision::kF32 && !detailed) {
    launch_pixels<4, 8>(executor, batch.frame_count, batch.size, ShadePixel<float, false>{pass});
    return;
  }
  with_scalar(precision, [&]<class T>(T /*scalar*/) {
    launch_pixels<4, 5>(executor, batch.frame_count, batch.size, ShadePixel<T, true>{pass});
  });
}

}  // namespace shadekiln
