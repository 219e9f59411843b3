// What visibility hands to shading: the nearest triangle at each sample of each pixel.
#pragma once

#include "kernels/exec/append_list.h"
#include "kernels/scene/batch_view.h"

namespace shadekiln {

/// Depth and triangle packed so that the larger number is the one that is seen; 0 is a miss. An
/// atomic maximum therefore gives the same image in whatever order triangles arrive.
struct Hit {
  uint64_t bits;

  /// Front faces win ties within this many f32 ULPs, about 5e-6 of the depth. Without it, rounding
  /// would chequer the two sides of a sheet that is modelled as coincident triangles.
  static constexpr uint32_t kFrontAdvantage = 64;

  /// What all of one triangle's hits share.
  struct Maker {
    uint32_t flip;
    uint32_t advantage;
    uint32_t tag;

    /// `screen_depth` is the quantity that is linear across the image: 1/depth in perspective,
    /// depth otherwise. It must be positive.
    [[nodiscard]] SK_HD Hit at(float screen_depth) const {
      return {uint64_t{rank_at(screen_depth)} << 32U | tag};
    }
    [[nodiscard]] SK_HD uint32_t rank_at(float screen_depth) const {
      return ((bit_cast<uint32_t>(screen_depth) ^ flip) & ~1U) + advantage;
    }
  };

  /// Among equals, the lower triangle number wins.
  SK_HD static Maker of(uint32_t triangle, bool front, bool orthographic) {
    return {orthographic ? 0x7fffffffU : 0U, front ? kFrontAdvantage + 1 : 0, ~triangle};
  }

  [[nodiscard]] SK_HD bool missed() const { return bits == 0; }
  [[nodiscard]] SK_HD uint32_t triangle() const { return ~static_cast<uint32_t>(bits); }
  [[nodiscard]] SK_HD bool front() const { return ((bits >> 32U) & 1U) != 0; }

  /// Along the camera's z axis.
  [[nodiscard]] SK_HD float depth(bool orthographic) const {
    const uint32_t nearness =
        static_cast<uint32_t>(bits >> 32U) - (front() ? kFrontAdvantage + 1 : 0);
    return orthographic ? bit_cast<float>(nearness ^ 0x7ffffffeU) : 1 / bit_cast<float>(nearness);
  }
};

/// The most samples per pixel that one pass holds; more take several passes.
inline constexpr int kMaxLayers = 64;

/// A rectangle of one frame's pixels.
struct Tile {
  static constexpr uint32_t kWidth = 32;
  static constexpr uint32_t kHeight = 16;
  static constexpr uint32_t kPixels = kWidth * kHeight;

  uint32_t frame;
  Vec2i corner;

  /// Each run of 32 is a patch of 8 × 4 pixels, which mostly share triangles and materials.
  [[nodiscard]] SK_HD Vec2i pixel(uint32_t i) const {
    return corner + Vec2i(i / 32 % 4 * 8 + i % 8, i / 128 * 4 + i / 8 % 4);
  }
};

SK_HD inline uint32_t tiles_per_row(const Vec2i& size) {
  return divide_rounding_up<uint32_t>(size.x, Tile::kWidth);
}

SK_HD inline uint32_t tiles_per_frame(const Vec2i& size) {
  return tiles_per_row(size) * divide_rounding_up<uint32_t>(size.y, Tile::kHeight);
}

enum class HitLayout : uint8_t {
  kByLayer,  ///< An image for each layer, where a warp's lanes are neighbouring pixels
  kByPixel,  ///< A pixel's layers lie together, where a warp's lanes are one pixel's samples
};

/// For each frame, a layer of hits for each sample position. Between uses it is all zero.
/// Whatever writes a hit also marks its tile as touched; see hit_tiles.h.
struct HitBuffer {
  /// For labels, a surface that blends is there if it is more than half opaque.
  static constexpr int kLabels = -1;

  Hit* hits;
  uint8_t* touched;  ///< For each tile
  AppendList touched_list;
  Vec2i size;
  int layer_count;
  int first_sample;           ///< The one that the first layer holds, or kLabels
  Vec2i offsets[kMaxLayers];  ///< Where in its pixel each layer's sample lies, in subpixels.
  HitLayout layout = HitLayout::kByLayer;

  /// In HitLayout::kByPixel only the first is meaningful, as the start of the frame.
  [[nodiscard]] SK_HD Hit* layer(uint32_t frame, int index) const {
    return hits + size_t{frame * layer_count + index} * static_cast<uint32_t>(size.x * size.y);
  }

  [[nodiscard]] SK_HD Hit& at(uint32_t frame, int index, const Vec2i& pixel) const {
    const uint32_t in_frame = pixel.y * size.x + pixel.x;
    return layout == HitLayout::kByPixel ? layer(frame, 0)[in_frame * layer_count + index]
                                         : layer(frame, index)[in_frame];
  }

  /// How many lanes share a pixel, one for each layer: a power of two.
  [[nodiscard]] SK_HD int lanes_per_pixel() const {
    return layer_count > 32 ? 64 : layer_count > 16 ? 32 : 16;
  }

  [[nodiscard]] SK_HD bool contains(const Vec2i& pixel) const {
    return pixel.x < size.x && pixel.y < size.y;
  }

  [[nodiscard]] SK_HD Tile tile(uint32_t number) const {
    const uint32_t in_frame = number % tiles_per_frame(size);
    return {number / tiles_per_frame(size), Vec2i(in_frame % tiles_per_row(size) * Tile::kWidth,
                                                  in_frame / tiles_per_row(size) * Tile::kHeight)};
  }

  [[nodiscard]] SK_HD uint32_t number_of(const Tile& tile) const {
    const Vec2<uint32_t> corner = tile.corner;
    return tile.frame * tiles_per_frame(size) + corner.y / Tile::kHeight * tiles_per_row(size) +
           corner.x / Tile::kWidth;
  }
  [[nodiscard]] SK_HD uint8_t& flag_of(const Tile& tile) const { return touched[number_of(tile)]; }

  /// Marks the tiles of the pixels from `first` to `last`. A stamp of lanes can share them out.
  template <int StepX = 1, int StepY = 1>
  SK_HD void touch(uint32_t frame, const Vec2<uint32_t>& first, const Vec2<uint32_t>& last,
                   const Vec2i& lane = Vec2i(0)) const {
    const uint32_t start = frame * tiles_per_frame(size);
    SK_NO_UNROLL
    for (uint32_t y = first.y / Tile::kHeight + lane.y; y <= last.y / Tile::kHeight; y += StepY) {
      SK_NO_UNROLL
      for (uint32_t x = first.x / Tile::kWidth + lane.x; x <= last.x / Tile::kWidth; x += StepX)
        set_flag(touched[start + y * tiles_per_row(size) + x]);
    }
  }

  /// How many of a pixel's samples hit something.
  [[nodiscard]] SK_HD int count_hits(uint32_t frame, const Vec2i& pixel) const {
    if (flag_of({frame, pixel}) == 0) return 0;
    int count = 0;
    for (int index = 0; index < layer_count; ++index)
      count += at(frame, index, pixel).missed() ? 0 : 1;
    return count;
  }

  [[nodiscard]] SK_HD Vec2f position(int index, const Vec2i& pixel) const {
    return pixel * kSubpixels + offsets[index];
  }
};

}  // namespace shadekiln
