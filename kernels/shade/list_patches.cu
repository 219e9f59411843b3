// Finishes visibility for plain shading: draws the bins, fills in what is empty, and lists the
// rest.
#include "kernels/raster/tile_hits.h"
#include "kernels/shade/shade_plain.h"

namespace shadekiln {

namespace {

struct ListPatches {
  static constexpr int kLanes = TileHits::kLanes;
  static constexpr int kBlocksPerMultiprocessor = 24;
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
  uint32_t empty_word;  ///< Its 8-bit form, which nvcc would put together again for every pixel
  bool keeps_hits;
  int block_rows;  ///< A block takes tiles this far apart, so that each gets full and empty ones.

  SK_HD void operator()(Block<kLanes> block, Shared& shared) const {
    for (int y = block.index.y * Tile::kHeight; y < hits.size.y; y += block_rows) {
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
        const uint32_t i = lane % kLanes + k * kLanes;
        visit(i / PatchList::kPixels, Tile{}.pixel(i));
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
          triangles[place_of(patch) * PatchList::kPixels] = shared.hits.triangle_at(pixel);
      });
      if (lane >= PatchList::kPerTile || (shown >> lane & 1U) == 0) return;
      const Vec2i corner = tile.pixel(lane * PatchList::kPixels);
      patches.corners[first + place_of(lane)] = corner.x + 65536 * corner.y;
    });
  }

  /// All but the patches that are `shown`. A lane takes half of a column.
  SK_HD void fill(const Tile& tile, uint32_t lane, uint32_t shown) const {
    const Vec2<uint32_t> top(lane % Tile::kWidth, lane / Tile::kWidth * kPixelsPerLane);
    const Vec2i first = tile.corner + Vec2i(top);
    if (!hits.contains(first)) return;
    const int rows = hits.size.y - first.y;
    const uint32_t mine = shown >> (top.y + top.x / 8);
    const auto fill_image = [&](auto* image, const auto& value) {
      if (image == nullptr) return;
      image += batch.pixel_index(tile.frame, first);
      SK_UNROLL
      for (int row = 0; row < static_cast<int>(kPixelsPerLane); ++row) {
        if (row < rows && (mine >> (row / 4 * 4) & 1U) == 0)
          image[static_cast<uint32_t>(row * hits.size.x)] = value;
      }
    };
    fill_image(reinterpret_cast<uint32_t*>(images.rgba8), empty_word);
    fill_image(images.rgba16, empty.rgba16);
    fill_image(images.radiance, empty.radiance);
  }
};

}  // namespace

void list_patches(const Executor& executor, const ShadePass& pass, const TileBins& bins,
                  const PatchList& patches, bool keeps_hits) {
  constexpr uint32_t kTilesPerBlock = 4;
  const DevelopedPixel empty = pass.film.develop({Rgbf(0), 0}, 1);
  const uint32_t rows =
      divide_rounding_up<uint32_t>(pass.hits.size.y, kTilesPerBlock * Tile::kHeight);
  launch(executor, {tiles_per_row(pass.hits.size), rows, pass.batch.frame_count},
         ListPatches{pass.hits, bins, pass.batch, patches, pass.images, empty,
                     bit_cast<uint32_t>(empty.rgba8), keeps_hits,
                     static_cast<int>(rows * Tile::kHeight)});
}

}  // namespace shadekiln
