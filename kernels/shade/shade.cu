#include "kernels/shade/direct_light.h"
#include "kernels/shade/shade_tiles.h"

namespace shadekiln {
namespace {

/// A warp fills each tile that nothing touched.
struct FillUntouchedTiles {
  ShadePass pass;
  DevelopedPixel empty;

  SK_HD void operator()(size_t index) const {
    const auto number = static_cast<uint32_t>(index / Tile::kWidth);
    if (pass.hits.touched[number] != 0) return;
    const Tile tile = pass.hits.tile(number);
    const Vec2i top(tile.corner.x + index % Tile::kWidth, tile.corner.y);
    if (!pass.hits.contains(top)) return;
    size_t pixel = pass.batch.pixel_index(tile.frame, top);
    for (int rows = min<int>(Tile::kHeight, pass.hits.size.y - top.y); rows > 0;
         --rows, pixel += pass.hits.size.x) {
      pass.leave_empty<false>(pixel, empty);
    }
  }
};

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

void fill_untouched_tiles(const Executor& executor, const ShadePass& pass) {
  const size_t tiles = size_t{pass.batch.frame_count} * tiles_per_frame(pass.hits.size);
  launch_each(executor, tiles * Tile::kWidth,
              FillUntouchedTiles{pass, pass.film.develop({Rgbf(0), 0}, 1)});
}

void shade(const Executor& executor, const ShadePass& pass, Precision precision, bool detailed) {
  fill_untouched_tiles(executor, pass);
  if (precision == Precision::kF32 && !detailed && pass.sample_count == 1) {
    shade_tiles<DirectShader<float, false>, true>(executor, pass);
    return;
  }
  with_scalar(precision,
              [&]<class T>(T /*scalar*/) { shade_tiles<DirectShader<T, true>>(executor, pass); });
}

}  // namespace shadekiln
