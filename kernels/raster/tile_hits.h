// One tile's hits in shared memory, which a warp gathers from the hit buffer and the tile's bin.
#pragma once

#include "kernels/exec/launch.h"
#include "kernels/raster/tile_bins.h"

namespace shadekiln {

class TileHits {
 public:
  static constexpr int kLanes = Tile::kWidth;

  /// False if the tile has nothing. It leaves the tile's bin and its part of `hits` empty.
  SK_HD bool gather(Block<kLanes> block, const Tile& tile, const HitBuffer& hits,
                    const TileBins& bins, bool orthographic) {
    const uint32_t number = hits.number_of(tile);
    const bool touched = hits.touched[number] != 0;
    const uint32_t binned =
        bins.counts == nullptr ? 0 : min(bins.counts[number], TileBins::kCapacity);
    if (!touched && binned == 0) return false;
    block.phase([&](int lane) {
      Hit column[Tile::kHeight] = {};
      if (touched) {
        hits.each_in_column(tile, lane,
                            [&](int row, size_t index) { column[row] = hits.hits[index]; });
        hits.each_in_column(tile, lane, [&](int row, size_t index) {
          if (!column[row].missed()) hits.hits[index] = {0};
        });
      }
      SK_UNROLL
      for (uint32_t row = 0; row < Tile::kHeight; ++row) hits_[row][lane] = column[row];
      if (lane == 0) row_count_ = 0;
    });

    const BinEntry* entries =
        bins.entries + (binned > 0 ? size_t{number} * TileBins::kCapacity : 0);
    const BinnedTriangle* triangles =
        bins.triangles + size_t{tile.frame} * bins.triangles_per_frame;
    const int width = min<int>(hits.size.x - tile.corner.x, Tile::kWidth);
    for (uint32_t first = 0; first < binned; first += kLanes) {
      // Each lane lists one triangle's rows, and then takes rows from the whole list.
      block.phase([&](uint32_t lane) {
        if (first + lane < binned) list_rows(lane, load(entries + first + lane));
      });
      block.phase([&](uint32_t lane) {
        for (uint32_t i = lane; i < row_count_; i += kLanes) {
          const uint32_t triangle = triangles_[rows_[i] / Tile::kHeight];
          draw_row(load(triangles + triangle), Hit::of(triangle, false, orthographic), tile,
                   rows_[i] % Tile::kHeight, width);
        }
      });
      block.phase([&](int lane) {
        if (lane == 0) row_count_ = 0;
      });
    }
    block.each_lane([&](int lane) {
      if (lane > 0) return;
      if (touched) hits.touched[number] = 0;
      if (binned > 0) bins.counts[number] = 0;
    });
    return true;
  }

  /// Puts them in the hit buffer, for later passes.
  SK_HD void put_back(Block<kLanes> block, const Tile& tile, const HitBuffer& hits) const {
    block.each_lane([&](int lane) {
      hits.each_in_column(tile, lane,
                          [&](int row, size_t index) { hits.hits[index] = hits_[row][lane]; });
      if (lane == 0) hits.touched[hits.number_of(tile)] = 1;
    });
  }

  [[nodiscard]] SK_HD Hit at(const Vec2i& in_tile) const { return hits_[in_tile.y][in_tile.x]; }

 private:
  SK_HD void list_rows(uint32_t lane, BinEntry entry) {
    triangles_[lane] = entry.triangle;
    uint16_t* rows = rows_ + atomic_add<uint32_t>(row_count_, entry.row_count);
    for (uint32_t i = 0; i < entry.row_count; ++i)
      rows[i] = lane * Tile::kHeight + entry.first_row + i;
  }

  SK_HD void draw_row(const BinnedTriangle& triangle, Hit::Maker maker, const Tile& tile, int row,
                      int width) {
    const Vec2i from = tile.corner - Vec2i(triangle.corner);
    const auto y = static_cast<float>(from.y + row);
    auto left = static_cast<float>(from.x);
    auto right = static_cast<float>(from.x + width);
    SK_UNROLL
    for (const BinnedTriangle::Edge& edge : triangle.edges) {
      if (edge.run < 0) left = max(left, edge.crossing(y));
      else right = min(right, edge.crossing(y));
    }
    if (!(left < right)) return;
    maker.advantage = triangle.advantage;
    const float at_row = std::fma(triangle.slope.y, y, triangle.depth_at_start);
    float x = std::ceil(left);
    for (Hit* hit = &hits_[row][static_cast<int>(x) - from.x]; x < right; x += 1, ++hit) {
      const float depth = clamp(std::fma(triangle.slope.x, x, at_row), triangle.low, triangle.high);
      if (depth > 0) max_in_block(hit->bits, maker.at(depth).bits);
    }
  }

  /// The spare columns put neighbouring rows in different banks.
  Hit hits_[Tile::kHeight][Tile::kWidth + 3];
  uint32_t triangles_[kLanes];
  uint16_t
      rows_[kLanes * Tile::kHeight];  ///< A position in `triangles_` × the tile's height + a row
  uint32_t row_count_;
};

}  // namespace shadekiln
