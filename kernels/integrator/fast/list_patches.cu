// Finishes visibility for plain shading: draws the bins, fills in what is empty, and lists the
// rest.
#include "kernels/exec/memory.h"
#include "kernels/integrator/fast/shade_plain.h"
#include "kernels/raster/tile_hits.h"

namespace shadekiln {

namespace {

struct ListPatches {
  static constexpr int kLanes = TileHits::kLanes;
  static constexpr int kBlocksPerMultiprocessor = 20;
  static constexpr uint32_t kPixelsPerLane = Tile::kPixels / kLanes;

  struct Shared {
    TileHits hits;
    uint32_t shown;  ///< A bit for each patch
    uint32_t first_patch;
  };

  HitBuffer hits;
  TileBins bins;
  BatchView batch;
  PatchList patches;
  ColorImages images;
  DevelopedPixel empty;
  struct alignas(16) FourPixels {
    uint32_t words[4];
  } four_empty;
  bool fills_in_fours;  ///< The only image is of 8 bits, and its rows are whole patches.
  bool keeps_hits;
  int block_rows;  ///< A block takes tiles this far apart, so that each gets full and empty ones.

  SK_HD void operator()(Block<kLanes> block, Shared& shared) const {
    for (auto y = static_cast<int>(block.index.y * Tile::kHeight); y < hits.size.y;
         y += block_rows) {
      const Tile tile{block.index.z, Vec2i(block.index.x * Tile::kWidth, y)};
      const TileHits::Contents contents(tile, hits, bins);
      if (!contents.touched && contents.binned == 0) {
        block.each_lane([&](uint32_t lane) { fill(tile, lane, 0); });
        continue;
      }
      shared.hits.gather(block, tile, contents, hits, bins,
                         load(batch.frames + tile.frame).orthographic, keeps_hits);
      list(block, tile, shared);
    }
  }

  SK_HD void list(Block<kLanes> block, const Tile& tile, Shared& shared) const {
    const auto each_pixel = [&](uint32_t lane, const auto& visit) {
      SK_UNROLL
      for (uint32_t k = 0; k < kPixelsPerLane; ++k) {
        // Its first patch is 0 or 1, and every other one follows.
        visit(lane / PatchList::kPixels + 2 * k,
              Tile{}.pixel(lane % kLanes) + Tile{}.pixel(k * kLanes));
      }
    };
    block.phase([&](int lane) {
      if (lane == 0) shared.shown = 0;
    });
    block.phase([&](uint32_t lane) {
      uint32_t shown = 0;
      each_pixel(lane, [&](uint32_t patch, const Vec2i& pixel) {
        shown |= shared.hits.triangle_at(pixel) == PatchList::kMissed ? 0 : 1U << patch;
      });
      or_in_block(shared.shown, shown);
    });
    block.phase([&](uint32_t lane) {
      if (lane == 0)
        shared.first_patch = atomic_add(patches.counts[tile.frame], bit_count(shared.shown));
      if (bit_count(shared.shown) < PatchList::kPerTile) fill(tile, lane, shared.shown);
    });
    block.phase([&](uint32_t lane) {
      const size_t first = size_t{tile.frame} * patches.capacity + shared.first_patch;
      uint32_t* triangles =
          patches.triangles + first * PatchList::kPixels + lane % PatchList::kPixels;
      const uint32_t shown = shared.shown;
      const auto place_of = [&](uint32_t patch) { return bit_count(shown & ((1U << patch) - 1)); };
      each_pixel(lane, [&](uint32_t patch, const Vec2i& pixel) {
        if ((shown >> patch & 1U) != 0)
          triangles[size_t{place_of(patch)} * PatchList::kPixels] = shared.hits.triangle_at(pixel);
      });
      if (lane >= PatchList::kPerTile || (shown >> lane & 1U) == 0) return;
      const Vec2i corner = tile.pixel(lane * PatchList::kPixels);
      patches.corners[first + place_of(lane)] = corner.x + 65536 * corner.y;
    });
  }

  /// All but the patches that are `shown`. A lane takes one row of one patch.
  SK_HD void fill(const Tile& tile, uint32_t lane, uint32_t shown) const {
    const Vec2i first = tile.corner + Vec2i(lane % 4 * 8, lane / 4);
    if ((shown >> (lane / 16 * 4 + lane % 4) & 1U) != 0 || !hits.contains(first)) return;
    const size_t index = batch.pixel_index(tile.frame, first);
    if (fills_in_fours) {
      auto* fours = reinterpret_cast<FourPixels*>(images.rgba8 + index);
      store(fours, four_empty);
      store(fours + 1, four_empty);
      return;
    }
    SK_NO_UNROLL
    for (int i = 0; i < min(hits.size.x - first.x, 8); ++i) images.store(index + i, empty);
  }
};

}  // namespace

void list_patches(const Executor& executor, const FilmPass& pass, const TileBins& bins,
                  const PatchList& patches, bool keeps_hits) {
  constexpr uint32_t kTilesPerBlock = 4;
  const DevelopedPixel empty = pass.film.develop({Rgbf(0), 0}, 1);
  const auto word = bit_cast<uint32_t>(empty.rgba8);
  const bool in_fours =
      pass.images.rgba16 == nullptr && pass.images.radiance == nullptr && pass.hits.size.x % 8 == 0;
  const uint32_t rows =
      divide_rounding_up<uint32_t>(pass.hits.size.y, kTilesPerBlock * Tile::kHeight);
  launch(executor, {tiles_per_row(pass.hits.size), rows, pass.batch.frame_count},
         ListPatches{pass.hits,
                     bins,
                     pass.batch,
                     patches,
                     pass.images,
                     empty,
                     {{word, word, word, word}},
                     in_fours,
                     keeps_hits,
                     static_cast<int>(rows * Tile::kHeight)});
}

}  // namespace shadekiln
