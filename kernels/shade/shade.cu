#include "kernels/shade/direct_light.h"
#include "kernels/shade/shade_tiles.h"

namespace shadekiln {
namespace {

template <class T, bool Detailed>
struct DirectShader {
  static constexpr int kBlocksPerMultiprocessor = Detailed ? 4 : 6;

  SK_HD static Rgbf radiance(const Frame& frame, Hit hit, const Vec2f& position,
                             float sample_spacing) {
    SlotStorage storage;
    return direct_light<T>(
        frame, visible_surface<Detailed>(frame, hit, position, sample_spacing, storage));
  }
};

}  // namespace

void shade(const Executor& executor, const ShadePass& pass, Precision precision, bool detailed) {
  if (precision == Precision::kF32 && !detailed && pass.sample_count == 1) {
    shade_tiles<DirectShader<float, false>, true>(executor, pass);
    return;
  }
  with_scalar(precision,
              [&]<class T>(T /*scalar*/) { shade_tiles<DirectShader<T, true>>(executor, pass); });
}

}  // namespace shadekiln
