#include "kernels/exec/launch.h"
#include "kernels/raster/hit_tiles.h"

namespace shadekiln {

namespace {

enum class TileAfterwards : uint8_t { kAsMarked, kUntouched };

/// `Body` has `hits` and `kAfterwards`.
template <class Body>
struct EachTileWarp {
  static constexpr int kWarpLanes = Tile::kWidth;
  static constexpr int kLanes = 2 * kWarpLanes;

  Body body;

  SK_HD void operator()(Block<kLanes> block) const {
    const auto in_image = [&](const auto& visit) {
      return [&, visit](uint32_t lane) {
        const Tile tile{block.index.z,
                        Vec2i(block.index.x * kLanes + lane / kWarpLanes * Tile::kWidth,
                              block.index.y * Tile::kHeight)};
        if (body.hits.contains(tile.corner)) visit(tile, static_cast<int>(lane % kWarpLanes));
      };
    };
    block.phase(in_image([&](const Tile& tile, int lane) { body(tile, lane); }));
    if constexpr (Body::kAfterwards == TileAfterwards::kUntouched) {
      block.each_lane(in_image([&](const Tile& tile, int lane) {
        if (lane == 0) body.hits.flag_of(tile) = 0;
      }));
    }
  }
};

/// Calls `body(tile, lane)` for 32 lanes of every tile.
template <class Body>
void launch_tile_warps(const Executor& executor, uint32_t frames, const Body& body) {
  const Vec2<uint32_t> size = body.hits.size;
  launch(executor,
         {divide_rounding_up<uint32_t>(size.x, EachTileWarp<Body>::kLanes),
          divide_rounding_up(size.y, Tile::kHeight), frames},
         EachTileWarp<Body>{body});
}

struct ListTile {
  HitBuffer hits;

  SK_HD void operator()(size_t tile) const {
    if (hits.touched[tile] != 0) hits.touched_list.append(static_cast<uint32_t>(tile));
  }
};

/// Calls `visit(layer, pixel)` for one of 32 lanes' share of a tile.
template <class Visit>
SK_HD void each_hit(const HitBuffer& hits, const Tile& tile, int lane, const Visit& visit) {
  if (hits.layout == HitLayout::kByPixel) {
    const Vec2i end = glm::min(tile.corner + Vec2i(Tile::kWidth, Tile::kHeight), hits.size);
    for (int layer = lane; layer < hits.layer_count; layer += kWarpSize) {
      for (int y = tile.corner.y; y < end.y; ++y) {
        for (int x = tile.corner.x; x < end.x; ++x) visit(layer, Vec2i(x, y));
      }
    }
    return;
  }
  for (int layer = 0; layer < hits.layer_count; ++layer) {
    SK_UNROLL
    for (uint32_t row = 0; row < Tile::kHeight; ++row) {
      const Vec2i pixel = tile.corner + Vec2i(lane, row);
      if (hits.contains(pixel)) visit(layer, pixel);
    }
  }
}

struct ClearTile {
  static constexpr TileAfterwards kAfterwards = TileAfterwards::kUntouched;
  HitBuffer hits;

  SK_HD void operator()(const Tile& tile, int lane) const {
    if (hits.flag_of(tile) == 0) return;
    each_hit(hits, tile, lane,
             [&](int layer, const Vec2i& pixel) { hits.at(tile.frame, layer, pixel) = {0}; });
  }
};

struct CopyTile {
  static constexpr TileAfterwards kAfterwards = TileAfterwards::kAsMarked;
  HitBuffer hits;
  const Frame* frames;

  SK_HD void operator()(const Tile& tile, int lane) const {
    const uint32_t source = frames[tile.frame].same_view_as;
    if (source == tile.frame || hits.flag_of({source, tile.corner}) == 0) return;
    if (lane == 0) hits.flag_of(tile) = 1;
    each_hit(hits, tile, lane, [&](int layer, const Vec2i& pixel) {
      hits.at(tile.frame, layer, pixel) = hits.at(source, layer, pixel);
    });
  }
};

}  // namespace

void list_touched_tiles(const Executor& executor, const HitBuffer& hits, uint32_t frame_count) {
  launch_reset(executor, hits.touched_list.words);
  launch_each(executor, size_t{frame_count} * tiles_per_frame(hits.size), ListTile{hits});
}

void clear_touched_tiles(const Executor& executor, const HitBuffer& hits, uint32_t frame_count) {
  launch_tile_warps(executor, frame_count, ClearTile{hits});
}

void copy_shared_views(const Executor& executor, const BatchView& batch, const HitBuffer& hits) {
  launch_tile_warps(executor, batch.frame_count, CopyTile{hits, batch.frames});
}

}  // namespace shadekiln
