// Launches a kernel that traces rays over a batch's pixels, in pieces that are each soon done.
#pragma once

#include "kernels/exec/launch.h"
#include "kernels/scene/hit_buffer.h"

namespace shadekiln {

/// A lane takes one pixel. `Body` has `kBlocksPerMultiprocessor` for blocks of 128, and
/// `hit_buffer()`.
template <class Body>
struct EachTilePixel {
  static constexpr int kLanes = 64;
  static constexpr int kBlocksPerMultiprocessor = 2 * Body::kBlocksPerMultiprocessor;
  static constexpr uint32_t kBlocksPerTile = Tile::kPixels / kLanes;

  Body body;
  uint32_t first_tile;

  SK_HD void operator()(Block<kLanes> block) const {
    const uint32_t number = first_tile + block.index.x / kBlocksPerTile;

    const Tile tile = body.hit_buffer().tile(number);
    block.each_lane([&](uint32_t lane) {
      const Vec2i pixel = tile.pixel(block.index.x % kBlocksPerTile * kLanes + lane);
      if (body.hit_buffer().contains(pixel)) body(tile.frame, pixel);
    });
  }
};

/// A display's watchdog stops a launch after a few seconds, so none gets more rays than a slow GPU
/// traces in one.
inline constexpr size_t kMaxRaysPerLaunch = size_t{1} << 28U;

/// Calls `launch_run(first, count)` for runs of tiles.
template <class LaunchRun>
void in_runs_of_tiles(uint32_t tiles, size_t rays_per_pixel, const LaunchRun& launch_run) {
  const auto step =
      static_cast<uint32_t>(max<size_t>(kMaxRaysPerLaunch / (rays_per_pixel * Tile::kPixels), 1));
  for (uint32_t first = 0; first < tiles; first += step)
    launch_run(first, min(step, tiles - first));
}

/// Calls `body(frame, pixel)`.
template <class Body>
void launch_tiles(const Executor& executor, uint32_t frames, size_t rays_per_pixel,
                  const Body& body) {
  in_runs_of_tiles(frames * tiles_per_frame(body.hit_buffer().size), rays_per_pixel,
                   [&](uint32_t first, uint32_t count) {
                     launch(executor, {count * EachTilePixel<Body>::kBlocksPerTile},
                            EachTilePixel<Body>{body, first});
                   });
}

}  // namespace shadekiln
