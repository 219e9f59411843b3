// Launches over the pixels of a batch.
#pragma once

#include "kernels/exec/launch.h"
#include "kernels/math/vector.h"

namespace shadekiln {

/// A warp covers 8 × 4 pixels, which mostly share triangles and materials. Each lane takes `Rows`
/// pixels in turn, which spreads the cost of starting a block over more work.
template <class Body, int Rows, int Blocks>
struct EachPixel {
  static constexpr int kLanes = 128;
  static constexpr int kBlocksPerMultiprocessor = Blocks;
  static constexpr int kTileWidth = 32;
  static constexpr int kTileHeight = 4 * Rows;

  Body body;
  Vec2i size;

  SK_HD void operator()(Block<kLanes> block) const {
    block.each_lane([&](int lane) {
      const int x = static_cast<int>(block.index.x) * kTileWidth + lane / 32 * 8 + lane % 8;
      const int top = static_cast<int>(block.index.y) * kTileHeight + lane % 32 / 8;
      const int end = min(top + kTileHeight, size.y);
      if (x >= size.x) return;
      if constexpr (Rows > 1) {
        for (int row = 1; row < Rows; ++row) {
          if (top + 4 * row < end) prefetch(body.first_input(block.index.z, {x, top + 4 * row}));
        }
      }
      for (int y = top; y < end; y += 4) body(block.index.z, Vec2i(x, y));
    });
  }

  SK_HD static void prefetch([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
    asm volatile("prefetch.global.L1 [%0];" : : "l"(__cvta_generic_to_global(address)));
#endif
  }
};

/// Calls `body(frame, pixel)` for every pixel. With `Rows` above 1, `body.first_input(frame,
/// pixel)` is the address to fetch ahead of time. `Blocks` is kBlocksPerMultiprocessor.
template <int Rows, int Blocks, class Body>
void launch_pixels(const Executor& executor, uint32_t frames, const Vec2i& size, const Body& body) {
  using Kernel = EachPixel<Body, Rows, Blocks>;
  launch(executor,
         {static_cast<uint32_t>(divide_rounding_up(size.x, Kernel::kTileWidth)),
          static_cast<uint32_t>(divide_rounding_up(size.y, Kernel::kTileHeight)), frames},
         Kernel{body, size});
}

}  // namespace shadekiln
