// Lists of the triangles that reach each tile. Drawing from them keeps a tile's depths in shared
// memory, where an atomic for each hit in device memory would be the limit.
#pragma once

#include "kernels/scene/hit_buffer.h"

namespace shadekiln {

/// Its positions count from the first sample within its bounds.
struct alignas(16) BinnedTriangle {
  /// In subpixels. Within this, f32 finds the ends of its rows exactly.
  static constexpr int32_t kMaxExtent = 1 << 14;

  Vec2<int16_t> corners[3];  ///< In subpixels, and in the order that makes its area positive
  Vec2f slope;               ///< Per pixel
  float depth_at_start;
  float low;
  float high;
};

/// One triangle in one tile's list.
struct alignas(8) BinEntry {
  uint32_t triangle;
  int8_t tile_x;  ///< The tile's corner, in the triangle's pixels
  int8_t tile_y;
  uint8_t row_count;
  uint8_t front;
};

struct TileBins {
  /// A triangle that finds a list full is drawn to the hit buffer, with the same result.
  static constexpr uint32_t kCapacity = Tile::kPixels;

  uint32_t* counts = nullptr;  ///< For each tile; null if nothing is binned. Zero between uses.
  BinEntry* entries = nullptr;
  BinnedTriangle* triangles = nullptr;  ///< By frame, then by number in the scene
  uint32_t triangles_per_frame = 0;

  [[nodiscard]] SK_HD BinnedTriangle* triangle(uint32_t frame, uint32_t number) const {
    return triangles + (size_t{frame} * triangles_per_frame + number);
  }
};

}  // namespace shadekiln
