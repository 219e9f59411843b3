// One tile's hits in shared memory, which a block gathers from the hit buffer and the tile's bin.
// Shared memory has no atomic maximum of 64 bits, so a Hit's two halves lie apart.
#pragma once

#include "kernels/exec/memory.h"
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

  /// Leaves the tile's bin empty, and its part of `hits` whole or else clear.
  SK_HD void gather(Block<kLanes> block, const Tile& tile, Contents contents, const HitBuffer& hits,
                    const TileBins& bins, bool orthographic, bool keeps_hits) {
    const uint32_t number = hits.number_of(tile);
    const TileBin bin{
        bins,
        bins.entries + (contents.binned > 0 ? size_t{number} * TileBins::kCapacity : 0),
        contents.binned,
        tile,
        min<int>(hits.size.x - tile.corner.x, Tile::kWidth),
        orthographic};
    if (contents.touched || keeps_hits || !draw_by_keys(block, bin)) {
      if (bin.count > 0) draw_exactly(block, bin);
      if (contents.touched || keeps_hits) merge(block, tile, hits, bin.count > 0, keeps_hits);
    }
    block.each_lane([&](int lane) {
      if (lane > 0) return;
      hits.touched[number] = keeps_hits ? 1 : 0;
      if (bin.count > 0) bins.counts[number] = 0;
    });
  }

  /// All ones for a miss.
  [[nodiscard]] SK_HD uint32_t triangle_at(const Vec2i& pixel) const {
    return ~tags_[index_of(pixel)];
  }

 private:
  SK_HD static int index_of(const Vec2i& pixel) { return pixel.y * BinWalker::kPitch + pixel.x; }

  static constexpr int kPixelsPerLane = Tile::kPixels / kLanes;
  SK_HD static Vec2i pixel_of(uint32_t lane, int i) {
    return {lane % Tile::kWidth, lane / Tile::kWidth * kPixelsPerLane + i};
  }

  template <class Visit>
  SK_HD static void each_pixel(Block<kLanes> block, const Visit& visit) {
    block.phase([&](uint32_t lane) {
      SK_UNROLL
      for (int i = 0; i < kPixelsPerLane; ++i) visit(index_of(pixel_of(lane, i)));
    });
  }

  /// In one pass, with a triangle's position in the bin in place of its rank's lowest bits. False
  /// if those bits might have decided a pixel.
  SK_HD bool draw_by_keys(Block<kLanes> block, const TileBin& bin) {
    uint32_t mask = 0;
    while (mask < bin.count - 1) mask = 2 * mask + 1;
    each_pixel(block, [&](int index) { ranks_[index] = 0; });
    block.each_lane([&](int lane) {
      if (lane == 0) is_close_ = 0;
    });
    walker_.each_span(block, bin, [&](const BinWalker::Span& span) {
      // Each comparison waits a turn, so that the atomic has time to answer.
      uint32_t least_difference = UINT32_MAX;
      uint32_t key = 0;
      uint32_t before = UINT32_MAX;
      span.each_pixel([&](uint32_t index, uint32_t rank) {
        least_difference = min(least_difference, before ^ key);
        key = (rank & ~mask) | span.entry;
        before = max_in_block(ranks_[index], key);
      });
      if (min(least_difference, before ^ key) <= mask) max_in_block(is_close_, 1);
    });
    if (is_close_ != 0) return false;
    each_pixel(block, [&](int index) {
      const uint32_t key = ranks_[index];
      tags_[index] = key == 0 ? 0 : ~load(&bin.entries[key & mask].triangle);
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

  /// With the hit buffer's part of the tile.
  SK_HD void merge(Block<kLanes> block, const Tile& tile, const HitBuffer& hits, bool drew,
                   bool keeps_hits) {
    block.phase([&](uint32_t lane) {
      const Vec2i top = tile.corner + pixel_of(lane, 0);
      const int rows = top.x < hits.size.x ? hits.size.y - top.y : 0;
      Hit* column = rows > 0 ? hits.layer(tile.frame, 0) + (top.y * hits.size.x + top.x) : nullptr;
      // Every load is under way before the first result is needed.
      uint64_t found[kPixelsPerLane];
      SK_UNROLL
      for (int i = 0; i < kPixelsPerLane; ++i)
        found[i] = i < rows ? column[static_cast<uint32_t>(i * hits.size.x)].bits : 0;
      SK_UNROLL
      for (int i = 0; i < kPixelsPerLane; ++i) {
        const int index = index_of(pixel_of(lane, i));
        const uint64_t nearest =
            drew ? max(found[i], uint64_t{ranks_[index]} << 32U | tags_[index]) : found[i];
        tags_[index] = static_cast<uint32_t>(nearest);
        const uint64_t left = keeps_hits ? nearest : 0;
        if (left != found[i]) column[static_cast<uint32_t>(i * hits.size.x)] = {left};
      }
    });
  }

  uint32_t is_close_;
  uint32_t ranks_[Tile::kHeight * BinWalker::kPitch];
  uint32_t tags_[Tile::kHeight * BinWalker::kPitch];
  BinWalker walker_;
};

}  // namespace shadekiln
