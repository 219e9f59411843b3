#include "kernels/exec/launch.h"
#include "kernels/scene/hit_tiles.h"

namespace shadekiln {
namespace {

struct ListTile {
  HitBuffer hits;

  SK_HD void operator()(size_t tile) const {
    if (hits.touched[tile] != 0) hits.touched_list.append(static_cast<uint32_t>(tile));
  }
};

struct ClearTiles {
  static constexpr int kLanes = 128;
  HitBuffer hits;
  uint32_t block_count;

  SK_HD void operator()(Block<kLanes> block) const {
    block.each_lane([&](uint32_t lane) {
      for (uint32_t i = block.index.x; i < hits.touched_list.size(); i += block_count) {
        const uint32_t number = hits.touched_list[i];
        const Tile tile = hits.tile(number);
        if (lane == 0) hits.touched[number] = 0;
        for (uint32_t k = lane; k < Tile::kPixels; k += kLanes) {
          const Vec2i pixel = tile.corner + Vec2i(k % Tile::kWidth, k / Tile::kWidth);
          for (int layer = 0; hits.contains(pixel) && layer < hits.layer_count; ++layer)
            hits.at(tile.frame, layer, pixel) = {0};
        }
      }
    });
  }
};

}  // namespace

void list_touched_tiles(const Executor& executor, const HitBuffer& hits, uint32_t frame_count) {
  launch_each(executor, 1, EmptyTheList{hits.touched_list});
  launch_each(executor, size_t{frame_count} * tiles_per_frame(hits.size), ListTile{hits});
}

void clear_touched_tiles(const Executor& executor, const HitBuffer& hits) {
  launch(executor, {blocks_for_a_list(executor)}, ClearTiles{hits, blocks_for_a_list(executor)});
}

}  // namespace shadekiln
