// A block's walk over the pixels that a tile's binned triangles cover.
#pragma once

#include "kernels/exec/launch.h"
#include "kernels/exec/memory.h"
#include "kernels/raster/small_triangle.h"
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
           at += 1, ++index)  // NOLINT(bugprone-float-loop-counter): it is whole.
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
        if (first + lane < bin.count) list_rows(bin, lane, load(bin.entries + first + lane));
      });
      block.phase([&](uint32_t lane) {
        // After a loop with atomics, lanes come back into step only if they are made to.
        const uint32_t count = row_count_;
        for (uint32_t i = lane; in_any_lane(i < count); i += kLanes) {
          if (i >= count) continue;
          visit(span_of(bin, first, i));
        }
      });
    }
  }

 private:
  struct Edge {
    float at_start;  ///< The edge function, plus 1/2 so that it is never 0 at a sample
    float per_y;
    float run;  ///< The step along x that takes 1 from it: negative on a left edge

    SK_HD static Edge of(const Vec2i& from, const Vec2i& to) {
      // Its steps are whole multiples of a pixel, so dividing by that changes no sign.
      const EdgeFunction whole = EdgeFunction::of({from.x, from.y}, {to.x, to.y}, 1, Vec2i(0));
      const auto in_pixels = [](int32_t value) {
        return static_cast<float>(value >> kSubpixelBits);
      };
      return {in_pixels(whole.at_start) + 0.5F, in_pixels(whole.per_y),
              whole.per_x == 0 ? -0x1p20F : -reciprocal(in_pixels(whole.per_x))};
    }

    /// The sum is exact. The true quotient is 2⁻¹⁵ or more from a whole number, and matters only up
    /// to 96, so a rounding and a reciprocal within one ULP cannot carry it past one.
    [[nodiscard]] SK_HD float crossing(float y) const { return (at_start + per_y * y) * run; }
  };

  /// What a triangle's rows share, in its own pixels.
  struct alignas(16) Listed {
    Edge edges[3];
    float slope_x;
    float slope_y;
    float depth_at_start;
    float low;
    float high;
    float tile_x;
    int y_of_first_item;  ///< Were the whole list this triangle's rows
    int index_of_origin;  ///< In an image of the tile
    uint32_t advantage;
    uint32_t tag;
  };

  SK_HD void list_rows(const TileBin& bin, uint32_t lane, BinEntry entry) {
    const BinnedTriangle t = load(bin.bins.triangle(bin.tile.frame, entry.triangle));
    const uint32_t first = atomic_add<uint32_t>(row_count_, entry.row_count);
    SK_NO_UNROLL
    for (uint32_t i = first; i < first + entry.row_count; ++i) listers_[i] = lane;
    const Hit::Maker maker = Hit::of(entry.triangle, entry.front != 0, bin.orthographic);
    const Vec2i tile(entry.tile_x, entry.tile_y);
    listed_[lane] = {{Edge::of(t.corners[0], t.corners[1]), Edge::of(t.corners[1], t.corners[2]),
                      Edge::of(t.corners[2], t.corners[0])},
                     t.slope.x,
                     t.slope.y,
                     t.depth_at_start,
                     t.low,
                     t.high,
                     static_cast<float>(tile.x),
                     max(tile.y, 0) - static_cast<int>(first),
                     -tile.y * kPitch - tile.x,
                     maker.advantage,
                     maker.tag};
  }

  [[nodiscard]] SK_HD Span span_of(const TileBin& bin, uint32_t first_entry, uint32_t item) const {
    const Listed t = listed_[listers_[item]];
    const int row = t.y_of_first_item + static_cast<int>(item);
    const auto y = static_cast<float>(row);
    float left = t.tile_x;
    float right = t.tile_x + static_cast<float>(bin.width);
    SK_UNROLL
    for (const Edge& edge : t.edges) {
      if (edge.run < 0) left = max(left, edge.crossing(y));
      else right = min(right, edge.crossing(y));
    }
    const float x = std::ceil(min(left, 128.0F));
    return {first_entry + listers_[item],
            {Hit::of(0, false, bin.orthographic).flip, t.advantage, t.tag},
            static_cast<uint32_t>(t.index_of_origin + row * kPitch + static_cast<int>(x)),
            x,
            right,
            t.slope_x,
            std::fma(t.slope_y, y, t.depth_at_start),
            t.low,
            t.high};
  }

  Listed listed_[kLanes];
  uint8_t listers_[kLanes * Tile::kHeight];  ///< For each row in the list, its triangle's lane
  uint32_t row_count_;
};

}  // namespace shadekiln
