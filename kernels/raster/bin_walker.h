// A block's walk over the pixels that a tile's binned triangles cover.
#pragma once

#include "kernels/exec/launch.h"
#include "kernels/raster/tile_bins.h"

namespace shadekiln {

/// The triangles listed for one tile.
struct TileBin {
  const TileBins& bins;
  const BinEntry* entries;
  uint32_t count;
  Tile tile;
  int width;  ///< Of the tile's part that is in the image
  bool orthographic;
};

/// It lives in shared memory.
class BinWalker {
 public:
  static constexpr int kLanes = 64;
  /// Of an image of a tile. The spare columns put neighbouring rows in different banks.
  static constexpr int kPitch = Tile::kWidth + 3;

  /// The pixels of one row of one triangle.
  struct Span {
    uint32_t entry;  ///< The triangle's position in the bin
    Hit::Maker maker;
    uint32_t first;  ///< In an image of the tile
    float x;
    float right;
    float slope;
    float depth_at_0;
    float low;
    float high;

    /// Calls `visit(index, rank)`, with the upper half of each pixel's Hit.
    template <class Visit>
    SK_HD void each_pixel(const Visit& visit) const {
      uint32_t index = first;
      SK_NO_UNROLL
      for (float at = x; at < right;
           at += 1, ++index)  // NOLINT(cert-flp30-c): it is a whole number.
        visit(index, maker.rank_at(clamp(std::fma(slope, at, depth_at_0), low, high)));
    }
  };

  /// Calls `visit(span)`. Each lane lists one triangle's rows, and then takes rows from the whole
  /// list.
  template <class Visit>
  SK_HD void each_span(Block<kLanes> block, const TileBin& bin, const Visit& visit) {
    for (uint32_t first = 0; first < bin.count; first += kLanes) {
      block.phase([&](int lane) {
        if (lane == 0) row_count_ = 0;
      });
      block.phase([&](uint32_t lane) {
        if (first + lane < bin.count) list_rows(lane, load(bin.entries + first + lane));
      });
      block.phase([&](uint32_t lane) {
        // After a loop with atomics, lanes come back into step only if they are made to.
        const uint32_t count = row_count_;
        for (uint32_t i = lane; in_any_lane(i < count); i += kLanes) {
          if (i >= count) continue;
          const uint32_t lister = rows_[i] / Tile::kHeight;
          visit(span_of(bin, first + lister, triangles_[lister], rows_[i] % Tile::kHeight));
        }
      });
    }
  }

 private:
  SK_HD void list_rows(uint32_t lane, BinEntry entry) {
    triangles_[lane] = entry.triangle;
    uint16_t* rows = rows_ + atomic_add<uint32_t>(row_count_, entry.row_count);
    SK_NO_UNROLL
    for (uint32_t i = 0; i < entry.row_count; ++i)
      rows[i] = lane * Tile::kHeight + entry.first_row + i;
  }

  SK_HD static Span span_of(const TileBin& bin, uint32_t entry, uint32_t number, int row) {
    const BinnedTriangle triangle = bin.bins.get(bin.tile.frame, number);
    const Vec2i from = bin.tile.corner - Vec2i(triangle.corner);
    const auto y = static_cast<float>(from.y + row);
    auto left = static_cast<float>(from.x);
    auto right = static_cast<float>(from.x + bin.width);
    SK_UNROLL
    for (const BinnedTriangle::Edge& edge : triangle.edges) {
      if (edge.run < 0) left = max(left, edge.crossing(y));
      else right = min(right, edge.crossing(y));
    }
    const float x = std::ceil(min(left, 128.0F));
    Hit::Maker maker = Hit::of(number, false, bin.orthographic);
    maker.advantage = triangle.advantage;
    return {entry,
            maker,
            static_cast<uint32_t>(row * kPitch + static_cast<int>(x) - from.x),
            x,
            right,
            triangle.slope.x,
            std::fma(triangle.slope.y, y, triangle.depth_at_start),
            triangle.low,
            triangle.high};
  }

  uint32_t triangles_[kLanes];
  uint16_t
      rows_[kLanes * Tile::kHeight];  ///< A position in `triangles_` × the tile's height + a row
  uint32_t row_count_;
};

}  // namespace shadekiln
