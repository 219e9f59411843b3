// Triangles that are small enough for 32-bit edge functions, drawn by walking their bounding box.
#pragma once

#include "kernels/raster/screen_vertex.h"

namespace shadekiln {

/// In subpixels. An edge function is at most the square of this, so it fits an int32.
inline constexpr int32_t kMaxSmallExtent = 1 << 15;

/// In subpixels.
struct Bounds {
  Vec2i low;
  Vec2i high;

  SK_HD static Bounds of(Snapped a, Snapped b, Snapped c) {
    return {{min(a.x, min(b.x, c.x)), min(a.y, min(b.y, c.y))},
            {max(a.x, max(b.x, c.x)), max(a.y, max(b.y, c.y))}};
  }

  [[nodiscard]] SK_HD bool is_small() const {
    return low.x != Snapped::kOutside && max(high.x - low.x, high.y - low.y) <= kMaxSmallExtent;
  }
};

/// The pixels whose samples a triangle with some bounds can cover, `last` included.
struct PixelBox {
  Vec2i first;
  Vec2i last;

  SK_HD static PixelBox of(const Bounds& bounds, const Vec2i& offset, const Vec2i& size) {
    return {{max(first_pixel_from(bounds.low.x, offset.x), 0),
             max(first_pixel_from(bounds.low.y, offset.y), 0)},
            {min(first_pixel_from(bounds.high.x, offset.x), size.x) - 1,
             min(first_pixel_from(bounds.high.y, offset.y), size.y) - 1}};
  }

  /// For samples anywhere in their pixels.
  SK_HD static PixelBox around(const Bounds& bounds, const Vec2i& size) {
    return {glm::max(bounds.low >> kSubpixelBits, 0),
            glm::min(bounds.high >> kSubpixelBits, size - 1)};
  }

  [[nodiscard]] SK_HD bool empty() const { return last.x < first.x || last.y < first.y; }
};

/// Positive inside the triangle, and zero on an edge only if it is a top or left one.
struct EdgeFunction {
  int32_t per_x;  ///< The change for each pixel
  int32_t per_y;
  int32_t at_start;

  /// `sign` is that of the triangle's area; `start` is a position within its bounds.
  SK_HD static EdgeFunction of(Snapped from, Snapped to, int32_t sign, const Vec2i& start) {
    const int32_t per_x = sign * (from.y - to.y);
    const int32_t per_y = sign * (to.x - from.x);
    const bool top_or_left = per_x > 0 || (per_x == 0 && per_y > 0);
    return {per_x * kSubpixels, per_y * kSubpixels,
            per_x * (start.x - from.x) + per_y * (start.y - from.y) - (top_or_left ? 0 : 1)};
  }

  /// With its start moved by some subpixels.
  [[nodiscard]] SK_HD EdgeFunction shifted(const Vec2i& offset) const {
    return {per_x, per_y,
            at_start + (per_x >> kSubpixelBits) * offset.x + (per_y >> kSubpixelBits) * offset.y};
  }

  [[nodiscard]] SK_HD int32_t at(const Vec2i& from_start) const {
    return at_start + per_x * from_start.x + per_y * from_start.y;
  }
};

/// Depth comes from the corners before snapping, so that coincident triangles agree on it.
SK_HD inline DepthPlane small_depth_plane(const Vec3f& a, const Vec3f& b, const Vec3f& c,
                                          bool mirrored, uint32_t triangle) {
  const Vec3f ab = b - a;
  const Vec3f ac = c - a;
  const auto difference = [](float p, float q, float r, float s) {
    return std::fma(p, q, -(r * s));
  };
  const float area = difference(ab.x, ac.y, ab.y, ac.x);
  const Vec2f rise(difference(ab.z, ac.y, ab.y, ac.z), difference(ab.x, ac.z, ab.z, ac.x));
  return {rise * exact_reciprocal(area),
          Vec2f(a),
          a.z,
          min(a.z, min(b.z, c.z)),
          max(a.z, max(b.z, c.z)),
          triangle,
          (area < 0) != mirrored};
}

/// The sign of its area.
SK_HD inline int32_t orientation(Snapped a, Snapped b, Snapped c) {
  const int32_t area = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
  return area > 0 ? 1 : area < 0 ? -1 : 0;
}

/// One lane's share of a triangle: the pixels of `box` from `lane`, in steps of StepX and StepY.
/// `covers(pixel)` can still leave one out.
template <int StepX, int StepY, class Covers>
SK_HD inline void walk_box(Snapped a, Snapped b, Snapped c, const DepthPlane& plane,
                           const PixelBox& box, const Vec2i& lane, const RasterTarget& target,
                           const Covers& covers) {
  const int32_t sign = orientation(a, b, c);
  if (sign == 0) return;
  const Vec2i start = box.first * kSubpixels + target.offset;
  EdgeFunction ab = EdgeFunction::of(a, b, sign, start);
  EdgeFunction bc = EdgeFunction::of(b, c, sign, start);
  EdgeFunction ca = EdgeFunction::of(c, a, sign, start);

  DepthPlane local = plane.in_pixels_from(start);
  Hit* first = target.layer + (box.first.y * target.width + box.first.x);
  int width = target.width;
  Hit::Maker maker = Hit::of(plane.triangle, plane.front, target.orthographic);
  const Vec2i last = box.last - box.first;
  // A stamp starts at a multiple of its width, so that each of its rows is one sector of memory,
  // and its lanes end a row together, so that they write that sector together.
  int first_x = (box.first.x & -StepX) - box.first.x + lane.x;
  int last_x = StepX == 1 ? last.x : (box.last.x | (StepX - 1)) - box.first.x;
  keep_in_registers(ab.per_x, ab.per_y, ab.at_start, bc.per_x, bc.per_y, bc.at_start, ca.per_x,
                    ca.per_y, ca.at_start, local.slope.x, local.slope.y, first_x, last_x, first,
                    width, maker.advantage);
  // One loop rather than two: lanes whose boxes differ in shape then stay in step.
  for (Vec2i step(first_x, lane.y); step.y <= last.y;) {
    const bool covered = (ab.at(step) | bc.at(step) | ca.at(step)) >= 0 &&
                         (StepX == 1 || step.x <= last.x) && covers(box.first + step);
    if (covered) local.write(first[step.y * width + step.x], step, maker);
    step.x += StepX;
    if (step.x > last_x) step = {first_x, step.y + StepY};
  }
}

}  // namespace shadekiln
