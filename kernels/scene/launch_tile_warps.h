// Launches a warp for each tile of a hit buffer.
#pragma once

#include "kernels/exec/launch.h"
#include "kernels/scene/hit_buffer.h"

namespace shadekiln {

enum class TileAfterwards : uint8_t { kAsMarked, kUntouched };

/// `Body` has `hits` and `kAfterwards`.
template <class Body>
struct EachTileWarp {
  static constexpr int kWarpLanes = Tile::kWidth;
  static constexpr int kLanes = 2 * kWarpLanes;
  static constexpr int kBlocksPerMultiprocessor = blocks_per_multiprocessor<Body>();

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

}  // namespace shadekiln
