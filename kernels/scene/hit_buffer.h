// What visibility hands to shading: the nearest triangle at each sample of each pixel.
#pragma once

#include "kernels/scene/batch_view.h"

namespace shadekiln {

/// Depth and triangle packed so that the larger number is the one that is seen; 0 is a miss. An
/// atomic maximum therefore gives the same image in whatever order triangles arrive.
struct Hit {
  uint64_t bits;

  /// Front faces win ties within this many f32 ULPs, about 5e-6 of the depth. Without it, rounding
  /// would chequer the two sides of a sheet that is modelled as coincident triangles.
  static constexpr uint32_t kFrontAdvantage = 64;

  /// `screen_depth` is the quantity that is linear across the image: 1/depth in perspective, depth
  /// otherwise. It must be positive. Among equals, the lower triangle number wins.
  SK_HD static Hit at(float screen_depth, bool orthographic, bool front, uint32_t triangle) {
    const uint32_t nearness = bit_cast<uint32_t>(screen_depth) ^ (orthographic ? 0x7fffffffU : 0U);
    const uint32_t rank = (nearness & ~1U) + (front ? kFrontAdvantage + 1 : 0);
    return {(uint64_t{rank} << 32U) | ~triangle};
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
inline constexpr int kMaxLayers = 8;

/// For each frame, one image of hits for each sample position.
struct HitBuffer {
  Hit* hits;
  Vec2i size;
  int layer_count;
  Vec2i offsets[kMaxLayers];  ///< Where in its pixel each layer's sample lies, in subpixels.

  [[nodiscard]] SK_HD Hit* layer(uint32_t frame, int index) const {
    return hits + size_t{frame * layer_count + index} * static_cast<uint32_t>(size.x * size.y);
  }

  [[nodiscard]] SK_HD Hit& at(uint32_t frame, int index, const Vec2i& pixel) const {
    return layer(frame, index)[pixel.y * size.x + pixel.x];
  }

  [[nodiscard]] SK_HD Vec2f position(int index, const Vec2i& pixel) const {
    return pixel * kSubpixels + offsets[index];
  }
};

}  // namespace shadekiln
