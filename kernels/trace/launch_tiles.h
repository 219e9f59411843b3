// Launches a kernel that traces rays over a batch's pixels, in pieces that are each soon done.
#pragma once

#include "kernels/exec/launch.h"
#include "kernels/scene/hit_buffer.h"

namespace shadekiln {

/// A lane takes one pixel. `Body` has `kBlocksPerMultiprocessor` for blocks of 128, `hit_buffer()`
/// and `wants(tile)`.
template <class Body>
struct EachTilePixel {
  static constexpr int kLanes = 64;
  static constexpr int kBlocksPerMultiprocessor = 2 * Body::kBlocksPerMultiprocessor;
  static constexpr uint32_t kBlocksPerTile = Tile::kPixels / kLanes;

  Body body;
  uint32_t first_tile;

  SK_HD void operator()(Block<kLanes> block) const {
    const uint32_t number = first_tile + block.index.x / kBlocksPerTile;
    if (!body.wants(number)) return;
    const Tile tile = body.hit_buffer().tile(number);
    block.each_lane([&](uint32_t lane) {
      const Vec2i pixel = tile.pixel(block.index.x % kBlocksPerTile * kLanes + lane);
      if (body.hit_buffer().contains(pixel)) body(tile.frame, pixel);
    });
  }
};

/// Calls `body(frame, pixel)`. A display's watchdog stops a launch after a few seconds, so none
/// gets more rays than a slow GPU traces in one.
template <class Body>
void launch_tiles(const Executor& executor, uint32_t frames, size_t rays_per_pixel,
                  const Body& body) {
  constexpr size_t kMaxRays = size_t{1} << 26U;
  const auto step =
      static_cast<uint32_t>(max<size_t>(kMaxRays / (rays_per_pixel * Tile::kPixels), 1));
  const uint32_t tiles = frames * tiles_per_frame(body.hit_buffer().size);
  for (uint32_t first = 0; first < tiles; first += step) {
    launch(executor, {min(step, tiles - first) * EachTilePixel<Body>::kBlocksPerTile},
           EachTilePixel<Body>{body, first});
  }
}

}  // namespace shadekiln
