// A vertex projected onto the image and snapped to the subpixel grid.
//
// Watertightness rests on this: a vertex lands on the same subpixel in every triangle that uses it,
// and coverage is then decided exactly, in integers, by the top-left rule.
#pragma once

#include "kernels/exec/atomics.h"
#include "kernels/scene/hit_buffer.h"

namespace shadekiln {

/// Vertices farther than this from the image's corner, in subpixels, are not snapped; their
/// triangles are clipped. It is twice the largest image's width.
inline constexpr float kGuardBand = 0x1p23F;

struct alignas(8) Snapped {
  static constexpr int32_t kOutside = -(1 << 30);
  int32_t x;
  int32_t y;

  [[nodiscard]] SK_HD bool outside() const { return x == kOutside; }
};

struct ScreenVertex {
  Snapped snapped;
  Vec3f exact;  ///< x and y before snapping, and the screen depth of Hit::Maker
};

/// The explicit fused steps give the same bits on both devices and at every call site.
SK_HD inline float affine(const Vec4f& row, const Vec3f& p) {
  return std::fma(row.x, p.x, std::fma(row.y, p.y, std::fma(row.z, p.z, row.w)));
}

SK_HD inline int32_t nearest_integer(float x) {
#ifdef __CUDA_ARCH__
  return __float2int_rn(x);
#else
  return static_cast<int32_t>(std::rint(x));
#endif
}

SK_HD inline ScreenVertex project(const Draw& draw, const Vec3f& position) {
  const float depth = affine(draw.to_screen[2], position);
  const float inverse_w = draw.orthographic ? 1 : exact_reciprocal(depth);
  const float x = affine(draw.to_screen[0], position) * inverse_w;
  const float y = affine(draw.to_screen[1], position) * inverse_w;
  const bool inside = inverse_w > 0 && abs(x) < kGuardBand && abs(y) < kGuardBand;
  return {inside ? Snapped{nearest_integer(x), nearest_integer(y)}
                 : Snapped{Snapped::kOutside, Snapped::kOutside},
          {x, y, draw.orthographic ? depth : inverse_w}};
}

/// The first pixel whose sample, `offset` into it, lies at or after a position.
SK_HD inline int first_pixel_from(int32_t position, int offset) {
  return (position - offset + kSubpixels - 1) >> kSubpixelBits;
}

/// Where a triangle's hits go.
struct RasterTarget {
  Hit* layer;
  int width;
  Vec2i offset;
  bool orthographic;
};

/// Screen depth across a triangle, and what else its hits hold.
struct DepthPlane {
  Vec2f slope;  ///< Per subpixel
  Vec2f origin;
  float at_origin;
  /// The range of the corners. A sample that only snapping put inside a steep triangle would
  /// otherwise get a wild depth.
  float low;
  float high;
  uint32_t triangle;
  bool front;

  /// The same plane, with positions counted in pixels from `start`.
  [[nodiscard]] SK_HD DepthPlane in_pixels_from(const Vec2f& start) const {
    return {
        slope * float{kSubpixels}, Vec2f(0), unclamped(start - origin), low, high, triangle, front};
  }

  [[nodiscard]] SK_HD float unclamped(const Vec2f& from_origin) const {
    return std::fma(slope.x, from_origin.x, std::fma(slope.y, from_origin.y, at_origin));
  }

  SK_HD void write(Hit& hit, const Vec2f& from_origin, const Hit::Maker& maker) const {
    const float depth = clamp(unclamped(from_origin), low, high);
    // This is an orthographic camera's near plane.
    if (depth > 0) atomic_max(hit.bits, maker.at(depth).bits);
  }
};

}  // namespace shadekiln
