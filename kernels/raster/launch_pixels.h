// Launches over the pixels of a batch.
#pragma once

#include "kernels/exec/launch.h"
#include "kernels/math/vector.h"

namespace shadekiln {

/// A warp covers 8 × 4 pixels, which mostly share triangles and materials.
template <class Body, int Blocks>
struct EachPixel {
  static constexpr int kLanes = 128;
  static constexpr int kBlocksPerMultiprocessor = Blocks;
  static constexpr int kTileWidth = 16;
  static constexpr int kTileHeight = 8;

  Body body;
  Vec2i size;

  SK_HD void operator()(Block<kLanes> block) const {
    block.each_lane([&](uint32_t lane) {
      const Vec2i pixel(block.index.x * kTileWidth + lane / 64 * 8 + lane % 8,
                        block.index.y * kTileHeight + lane % 64 / 8);
      if (pixel.x < size.x && pixel.y < size.y) body(block.index.z, pixel);
    });
  }
};

/// Calls `body(frame, pixel)` for every pixel. `Blocks` is kBlocksPerMultiprocessor.
template <int Blocks, class Body>
void launch_pixels(const Executor& executor, uint32_t frames, const Vec2i& size, const Body& body) {
  using Kernel = EachPixel<Body, Blocks>;
  launch(executor,
         {static_cast<uint32_t>(divide_rounding_up(size.x, Kernel::kTileWidth)),
          static_cast<uint32_t>(divide_rounding_up(size.y, Kernel::kTileHeight)), frames},
         Kernel{body, size});
}

}  // namespace shadekiln
