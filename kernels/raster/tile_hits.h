// One tile's hits in shared memory, which a warp gathers from the hit buffer and the tile's bin.
// Shared memory has no atomic maximum of 64 bits, so a Hit's two halves lie apart.
#pragma once

#include "kernels/raster/bin_walker.h"

namespace shadekiln {

class TileHits {
 public:
  static constexpr int kLanes = BinWalker::kLanes;

  /// What a tile holds. Every lane must ask before `gather`.
  struct Contents {
    bool touched;
    uint32_t binned;

    SK_HD Contents(const Tile& tile, const HitBuffer& hits, const TileBins& bins)
        : touched(hits.flag_of(tile) != 0),
          binned(bins.counts == nullptr
                     ? 0
                     : min(bins.counts[hits.number_of(tile)], TileBins::kCapacity)) {}
  };

  /// Leaves the tile's bin and its part of `hits` empty. Without `needs_depths`, only `triangle_at`
  /// may be asked afterwards.
  SK_HD void gather(Block<kLanes> block, const Tile& tile, Contents contents, const HitBuffer& hits,
                    const TileBins& bins, bool orthographic, bool needs_depths) {
    const uint32_t number = hits.number_of(tile);
    const TileBin bin{
        bins,
        bins.entries + (contents.binned > 0 ? size_t{number} * TileBins::kCapacity : 0),
        contents.binned,
        tile,
        min<int>(hits.size.x - tile.corner.x, Tile::kWidth),
        orthographic};
    if (contents.touched || needs_depths || !draw_by_keys(block, bin)) {
      if (bin.count > 0) draw_exactly(block, bin);
      if (contents.touched)
        block.phase([&](int lane) { take_column(tile, lane, hits, bin.count > 0); });
    }
    block.each_lane([&](int lane) {
      if (lane > 0) return;
      if (contents.touched) hits.touched[number] = 0;
      if (bin.count > 0) bins.counts[number] = 0;
    });
  }

  /// Puts them in the hit buffer, for later passes.
  SK_HD void put_back(Block<kLanes> block, const Tile& tile, const HitBuffer& hits) const {
    block.each_lane([&](int lane) {
      hits.each_in_column(tile, lane,
                          [&](int row, size_t index) { hits.hits[index] = at({lane, row}); });
      if (lane == 0) hits.flag_of(tile) = 1;
    });
  }

  [[nodiscard]] SK_HD bool is_missed(const Vec2i& pixel) const {
    return tags_[index_of(pixel)] == 0;
  }
  [[nodiscard]] SK_HD uint32_t triangle_at(const Vec2i& pixel) const {
    return ~tags_[index_of(pixel)];
  }
  [[nodiscard]] SK_HD Hit at(const Vec2i& pixel) const {
    return {uint64_t{ranks_[index_of(pixel)]} << 32U | tags_[index_of(pixel)]};
  }

 private:
  SK_HD static int index_of(const Vec2i& pixel) { return pixel.y * BinWalker::kPitch + pixel.x; }

  template <class Visit>
  SK_HD static void each_pixel(Block<kLanes> block, const Visit& visit) {
    block.phase([&](int lane) {
      SK_UNROLL
      for (uint32_t row = 0; row < Tile::kHeight; ++row) visit(index_of(Vec2i(lane, row)));
    });
  }

  /// In one pass, with a triangle's position in the bin in place of its rank's lowest bits. False
  /// if those bits might have decided a pixel.
  SK_HD bool draw_by_keys(Block<kLanes> block, const TileBin& bin) {
    uint32_t mask = 0;
    while (mask < bin.count - 1) mask = 2 * mask + 1;
    each_pixel(block, [&](int index) { ranks_[index] = 0; });
    uint32_t least_difference = UINT32_MAX;
    walker_.each_span(block, bin, [&](const BinWalker::Span& span) {
      // Each comparison waits a turn, so that the atomic has time to answer.
      uint32_t key = 0;
      uint32_t before = UINT32_MAX;
      span.each_pixel([&](uint32_t index, uint32_t rank) {
        least_difference = min(least_difference, before ^ key);
        key = (rank & ~mask) | span.entry;
        before = max_in_block(ranks_[index], key);
      });
      least_difference = min(least_difference, before ^ key);
    });
    if (in_any_lane(least_difference <= mask)) return false;
    each_pixel(block, [&](int index) {
      const uint32_t key = ranks_[index];
      tags_[index] = key == 0 ? 0 : ~uint32_t{load(bin.entries + (key & mask)).triangle};
    });
    return true;
  }

  /// In two passes: the highest rank at each pixel, then the highest tag of that rank.
  SK_HD void draw_exactly(Block<kLanes> block, const TileBin& bin) {
    each_pixel(block, [&](int index) { ranks_[index] = tags_[index] = 0; });
    walker_.each_span(block, bin, [&](const BinWalker::Span& span) {
      span.each_pixel([&](uint32_t index, uint32_t rank) { max_in_block(ranks_[index], rank); });
    });
    walker_.each_span(block, bin, [&](const BinWalker::Span& span) {
      span.each_pixel([&](uint32_t index, uint32_t rank) {
        if (ranks_[index] == rank) max_in_block(tags_[index], span.maker.tag);
      });
    });
  }

  SK_HD void take_column(const Tile& tile, int column, const HitBuffer& hits, bool merges) {
    Hit found[Tile::kHeight] = {};
    hits.each_in_column(tile, column,
                        [&](int row, size_t index) { found[row] = hits.hits[index]; });
    hits.each_in_column(tile, column, [&](int row, size_t index) {
      if (!found[row].missed()) hits.hits[index] = {0};
    });
    SK_UNROLL
    for (uint32_t row = 0; row < Tile::kHeight; ++row) {
      const Vec2i pixel(column, row);
      const uint64_t bits = merges ? max(found[row].bits, at(pixel).bits) : found[row].bits;
      ranks_[index_of(pixel)] = bits >> 32U;
      tags_[index_of(pixel)] = static_cast<uint32_t>(bits);
    }
  }

  uint32_t ranks_[Tile::kHeight * BinWalker::kPitch];
  uint32_t tags_[Tile::kHeight * BinWalker::kPitch];
  BinWalker walker_;
};

}  // namespace shadekiln
