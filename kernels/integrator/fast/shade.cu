#include "kernels/integrator/fast/shade_tiles.h"

namespace shadekiln {
namespace {

/// A warp fills each tile that nothing touched.
struct FillUntouchedTiles {
  FilmPass pass;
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
      pass.leave_empty(pixel, empty);
    }
  }
};

}  // namespace

void shade(const Executor& executor, const FilmPass& pass, Precision precision) {
  const DevelopedPixel empty = pass.film.develop({Rgbf(0), 0}, 1);
  const size_t tiles = size_t{pass.batch.frame_count} * tiles_per_frame(pass.hits.size);
  launch_each(executor, tiles * Tile::kWidth, FillUntouchedTiles{pass, empty});
  list_touched_tiles(executor, pass.hits, pass.batch.frame_count);
  const uint32_t blocks = blocks_for_a_list(executor);
  with_scalar(precision, [&]<class T>(T /*scalar*/) {
    launch(executor, {blocks}, ShadeTiles<T>{pass, empty, blocks});
  });
}

}  // namespace shadekiln
