// The kernel that turns hits into colours, whatever finds the light at each hit.
#pragma once

#include "kernels/exec/atomics.h"
#include "kernels/exec/launch.h"
#include "kernels/shade/shade.h"

namespace shadekiln {

/// Most of a typical image is background. So a block first finishes its tile's empty pixels,
/// several to a lane, and lists the others; then its lanes share out that list.
///
/// `Shader` has `kBlocksPerMultiprocessor`, and gives a hit's radiance.
template <class Shader, bool OneSample>
struct ShadeTiles {
  static constexpr int kLanes = 128;
  static constexpr int kBlocksPerMultiprocessor = Shader::kBlocksPerMultiprocessor;
  static constexpr uint32_t kTileWidth = 32;
  static constexpr uint32_t kTileHeight = 16;
  static constexpr int kPixelsPerLane = kTileWidth * kTileHeight / kLanes;

  struct Shared {
    uint16_t covered[kTileWidth * kTileHeight];
    int covered_count;
  };

  ShadePass pass;
  DevelopedPixel empty;

  SK_HD void operator()(Block<kLanes> block, Shared& shared) const {
    block.phase([&](int lane) {
      if (lane == 0) shared.covered_count = 0;
    });
    block.phase([&](int lane) { sort_pixels(block.index, lane, shared); });
    block.each_lane([&](int lane) {
      SK_NO_UNROLL
      for (int i = lane; i < shared.covered_count; i += kLanes)
        shade_pixel(block.index.z, pixel_at(block.index, shared.covered[i]));
    });
  }

  /// Each run of 32 is a patch of 8 × 4 pixels, which mostly share triangles and materials.
  SK_HD static Vec2i pixel_at(Grid tile, uint32_t i) {
    return {tile.x * kTileWidth + i / 32 % 4 * 8 + i % 8,
            tile.y * kTileHeight + i / 128 * 4 + i / 8 % 4};
  }

  [[nodiscard]] SK_HD int layer_count() const { return OneSample ? 1 : pass.hits.layer_count; }

  SK_HD void sort_pixels(Grid tile, uint32_t lane, Shared& shared) const {
    const auto in_image = [&](const Vec2i& pixel) {
      return pixel.x < pass.batch.size.x && pixel.y < pass.batch.size.y;
    };
    // Every load is under way before the first result is needed.
    uint64_t any_hit[kPixelsPerLane] = {};
    for (int layer = 0; layer < layer_count(); ++layer) {
      SK_UNROLL
      for (int k = 0; k < kPixelsPerLane; ++k) {
        const Vec2i pixel = pixel_at(tile, lane % kLanes + k * kLanes);
        if (in_image(pixel)) any_hit[k] |= pass.hits.at(tile.z, layer, pixel).bits;
      }
    }
    SK_UNROLL
    for (int k = 0; k < kPixelsPerLane; ++k) {
      const uint32_t i = lane % kLanes + k * kLanes;
      const size_t index = pass.batch.pixel_index(tile.z, pixel_at(tile, i));
      if (any_hit[k] != 0) shared.covered[increment_in_block(shared.covered_count)] = i;
      else if (!in_image(pixel_at(tile, i))) continue;
      else if (OneSample || pass.hits.layer_count == pass.sample_count)
        pass.images.store(index, empty);
      else finish(index, sum_so_far(index));
    }
  }

  SK_HD void shade_pixel(uint32_t frame_index, const Vec2i& pixel) const {
    const size_t index = pass.batch.pixel_index(frame_index, pixel);
    // Samples are added in order, so the total does not depend on how they are split into passes.
    PixelSum sum = sum_so_far(index);
    SK_NO_UNROLL
    for (int layer = 0; layer < layer_count(); ++layer) {
      const Hit hit = pass.hits.at(frame_index, layer, pixel);
      if (!OneSample && hit.missed()) continue;
      sum.radiance += Shader::radiance(load(pass.batch.frames + frame_index), hit,
                                       pass.hits.position(layer, pixel), pass.sample_spacing);
      sum.covered += 1;
    }
    finish(index, sum);
  }

  [[nodiscard]] SK_HD PixelSum sum_so_far(size_t index) const {
    return OneSample || pass.first_sample == 0 ? PixelSum{Rgbf(0), 0} : pass.sums[index];
  }

  SK_HD void finish(size_t index, const PixelSum& sum) const {
    if (OneSample) pass.images.store(index, pass.film.develop(sum, 1));
    else if (pass.first_sample + layer_count() == pass.sample_count)
      pass.images.store(index, pass.film.develop(sum, static_cast<float>(pass.sample_count)));
    else pass.sums[index] = sum;
  }
};

template <class Shader, bool OneSample = false>
void shade_tiles(const Executor& executor, const ShadePass& pass) {
  using Kernel = ShadeTiles<Shader, OneSample>;
  const Vec2<uint32_t> size = pass.batch.size;
  launch(executor,
         {divide_rounding_up(size.x, Kernel::kTileWidth),
          divide_rounding_up(size.y, Kernel::kTileHeight), pass.batch.frame_count},
         Kernel{pass, pass.film.develop({Rgbf(0), 0}, 1)});
}

}  // namespace shadekiln
