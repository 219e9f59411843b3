// Lists of the triangles that reach each tile. Drawing from them keeps a tile's depths in shared
// memory, where an atomic for each hit in device memory would be the limit.
#pragma once

#include "kernels/scene/hit_buffer.h"

namespace shadekiln {

/// A triangle's edges and depths, in pixels from the corner of its bounds.
struct alignas(16) BinnedTriangle {
  /// In subpixels. Within this, f32 finds the ends of a row exactly; see `crossing`.
  static constexpr int32_t kMaxExtent = 1 << 14;

  struct Edge {
    float at_start;  ///< The edge function, plus 1/2 so that it is never 0 at a sample
    float per_y;
    float run;  ///< The step along x that takes 1 from it: negative on a left edge

    /// The sum is exact. The true quotient is 2⁻¹⁵ or more from a whole number, and matters only
    /// up to 96, so the two roundings cannot carry it past one.
    [[nodiscard]] SK_HD float crossing(float y) const { return (at_start + per_y * y) * run; }
  };

  Edge edges[3];
  Vec2f slope;
  float depth_at_start;
  float low;
  float high;
  Vec2<int16_t> corner;
  uint32_t advantage;  ///< That of Hit::Maker
};

/// One triangle in one tile's list.
struct BinEntry {
  static constexpr uint32_t kMaxTriangles = 1U << 23U;

  uint32_t triangle : 23;
  uint32_t first_row : 4;
  uint32_t row_count : 5;
};

struct TileBins {
  struct alignas(16) Quarter {
    uint32_t words[4];
  };
  struct Quarters {
    Quarter all[4];
  };

  /// A triangle that finds a list full is drawn to the hit buffer, with the same result.
  static constexpr uint32_t kCapacity = Tile::kPixels;

  uint32_t* counts = nullptr;  ///< For each tile; null if nothing is binned. Zero between uses.
  BinEntry* entries = nullptr;
  /// By frame, then by quarter, then by number in the scene, so that a warp writes whole sectors
  Quarter* triangles = nullptr;
  uint32_t triangles_per_frame = 0;

  SK_HD void put(uint32_t frame, uint32_t number, const BinnedTriangle& triangle) const {
    const auto parts = bit_cast<Quarters>(triangle);
    SK_UNROLL
    for (uint32_t i = 0; i < 4; ++i) store(quarter(frame, number, i), parts.all[i]);
  }

  [[nodiscard]] SK_HD BinnedTriangle get(uint32_t frame, uint32_t number) const {
    const auto part = [&](uint32_t i) { return load(quarter(frame, number, i)); };
    return bit_cast<BinnedTriangle>(Quarters{{part(0), part(1), part(2), part(3)}});
  }

  [[nodiscard]] SK_HD Quarter* quarter(uint32_t frame, uint32_t number, uint32_t which) const {
    return triangles + size_t{4 * frame + which} * triangles_per_frame + number;
  }
};

}  // namespace shadekiln
