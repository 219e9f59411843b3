// The parts of each frame that show something, for shading that needs no depths.
#pragma once

#include "kernels/scene/hit_buffer.h"

namespace shadekiln {

/// Patches of 8 × 4 pixels, in no particular order.
struct PatchList {
  static constexpr uint32_t kPixels = 32;
  static constexpr uint32_t kPerTile = Tile::kPixels / kPixels;
  static constexpr uint32_t kMissed = UINT32_MAX;

  uint32_t* counts;     ///< For each frame
  uint32_t* corners;    ///< x + 65536 y
  uint32_t* triangles;  ///< For each pixel of each patch
  uint32_t capacity;    ///< Of a frame

  SK_HD static Vec2i pixel(uint32_t corner, uint32_t i) {
    return {corner % 65536 + i % 8, corner / 65536 + i / 8};
  }
};

}  // namespace shadekiln
