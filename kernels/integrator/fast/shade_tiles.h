// The kernel that turns the hits of touched tiles into colours under unshadowed light.
#pragma once

#include "kernels/exec/launch.h"
#include "kernels/exec/memory.h"
#include "kernels/integrator/fast/direct_light.h"
#include "kernels/integrator/fast/shade.h"
#include "kernels/raster/hit_tiles.h"

namespace shadekiln {

/// A block first finishes a tile's empty pixels and lists the others; then its lanes share out that
/// list, so that none idles along an outline.
template <class T>
struct ShadeTiles {
  static constexpr int kLanes = 128;
  static constexpr int kBlocksPerMultiprocessor = 4;
  static constexpr int kPixelsPerLane = Tile::kPixels / kLanes;

  struct Shared {
    uint16_t covered[Tile::kPixels];
    int covered_count;
  };

  FilmPass pass;
  DevelopedPixel empty;
  uint32_t block_count;

  SK_HD void operator()(Block<kLanes> block, Shared& shared) const {
    for (uint32_t entry = block.index.x; entry < pass.hits.touched_list.size();
         entry += block_count) {
      const Tile tile = pass.hits.tile(pass.hits.touched_list[entry]);
      block.phase([&](int lane) {
        if (lane == 0) shared.covered_count = 0;
      });
      block.phase([&](int lane) { sort_pixels(tile, lane, shared); });
      block.phase([&](int lane) {
        SK_NO_UNROLL
        for (int i = lane; i < shared.covered_count; i += kLanes)
          shade_pixel(tile.frame, tile.pixel(shared.covered[i]));
      });
    }
  }

  SK_HD void sort_pixels(const Tile& tile, uint32_t lane, Shared& shared) const {
    // Every load is under way before the first result is needed.
    uint64_t any_hit[kPixelsPerLane] = {};
    for (int layer = 0; layer < pass.hits.layer_count; ++layer) {
      SK_UNROLL
      for (int k = 0; k < kPixelsPerLane; ++k) {
        const Vec2i pixel = tile.pixel(lane % kLanes + k * kLanes);
        if (pass.hits.contains(pixel))
          any_hit[k] |=
              pass.hits.layer(tile.frame, layer)[pixel.y * pass.hits.size.x + pixel.x].bits;
      }
    }
    SK_UNROLL
    for (int k = 0; k < kPixelsPerLane; ++k) {
      const uint32_t i = lane % kLanes + k * kLanes;
      if (any_hit[k] != 0) shared.covered[increment_in_block(shared.covered_count)] = i;
      else if (pass.hits.contains(tile.pixel(i)))
        pass.leave_empty(pass.batch.pixel_index(tile.frame, tile.pixel(i)), empty);
    }
  }

  SK_HD void shade_pixel(uint32_t frame_index, const Vec2i& pixel) const {
    const size_t index = pass.batch.pixel_index(frame_index, pixel);
    // Samples are added in order, so the total does not depend on how they are split into passes.
    PixelSum sum = pass.sum_so_far(index);
    SK_NO_UNROLL
    for (int layer = 0; layer < pass.hits.layer_count; ++layer) {
      const Hit hit = pass.hits.layer(frame_index, layer)[pixel.y * pass.hits.size.x + pixel.x];
      if (hit.missed()) continue;
      const Frame frame = load(pass.batch.frames + frame_index);
      SlotStorage storage;
      sum.radiance += direct_light<T>(
          frame, Intersection::from_camera(frame, hit, pass.hits.position(layer, pixel),
                                           pass.sample_spacing)
                     .textured(storage));
      sum.covered += 1;
    }
    pass.finish(index, sum);
  }
};

}  // namespace shadekiln
