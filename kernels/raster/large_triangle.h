// Triangles that are large or reach behind the camera: clipped in f64, then drawn row by row.
#pragma once

#include "kernels/raster/screen_vertex.h"

namespace shadekiln {

/// Each of the four sides of the view adds at most one corner.
inline constexpr int kMaxPolygonCorners = 7;

/// Pixels [begin, end) of one row.
struct Span {
  int begin;
  int end;
};

/// A triangle after clipping.
struct ScreenPolygon {
  Snapped corners[kMaxPolygonCorners];
  int corner_count;
  int32_t top;
  int32_t bottom;
  DepthPlane plane;

  /// The same top-left rule as EdgeFunction's, and as exact: the products are whole numbers below
  /// 2^53, and a quotient that is not whole is too far from one to be rounded onto it.
  [[nodiscard]] SK_HD Span span(int row, const Vec2i& offset, int width) const {
    const int32_t y = row * kSubpixels + offset.y;
    double begin = width;
    double end = 0;
    Snapped from = corners[corner_count - 1];
    for (int i = 0; i < corner_count; from = corners[i++]) {
      const Snapped to = corners[i];
      if ((from.y <= y) == (to.y <= y)) continue;
      const double rise = to.y - from.y;
      const double run = to.x - from.x;
      const double crossing =
          std::ceil(((from.x - offset.x) * rise + (y - from.y) * run) / (kSubpixels * rise));
      begin = min(begin, crossing);
      end = max(end, crossing);
    }
    return {max(static_cast<int>(begin), 0), min(static_cast<int>(end), width)};
  }
};

struct ClipVertex {
  Vec3d position;  ///< (x w, y w, w)
  Snapped snapped;
};

/// Keeps the part of a polygon on the inner side of one side of the view, which lies beyond the
/// guard band so that no snapped vertex is cut off. The four sides meet at the eye, so together
/// they also remove all that is behind it: the near plane is at the eye itself, at any scale.
SK_HD inline int clip_to_side(const ClipVertex* in, int count, int side, ClipVertex* out) {
  const auto distance = [&](const ClipVertex& vertex) {
    const double across = side < 2 ? vertex.position.x : vertex.position.y;
    return std::fma(2.0 * kGuardBand, vertex.position.z, side % 2 == 0 ? across : -across);
  };
  int kept = 0;
  for (int i = 0; i < count && kept < kMaxPolygonCorners; ++i) {
    const ClipVertex& here = in[i];
    const ClipVertex& next = in[i + 1 == count ? 0 : i + 1];
    const bool inside = distance(here) >= 0;
    if (inside) out[kept++] = here;
    if (inside == (distance(next) >= 0) || kept == kMaxPolygonCorners) continue;
    // Always from the inside outwards, so that both triangles on an edge cut it at the same point.
    const ClipVertex& near = inside ? here : next;
    const ClipVertex& far = inside ? next : here;
    const double t = distance(near) / (distance(near) - distance(far));
    out[kept++] = {near.position + (far.position - near.position) * t,
                   {Snapped::kOutside, Snapped::kOutside}};
  }
  return kept;
}

/// From the corners as (x w, y w, depth). Rounding f64 results to f32 gives coplanar triangles the
/// same plane, so that the lower triangle number wins all over their overlap.
SK_HD inline bool large_depth_plane(const Vec3d* p, const Draw& draw, DepthPlane& plane) {
  const Vec3d normal = cross(p[1] - p[0], p[2] - p[0]);
  const double offset = dot(normal, p[0]);
  const double facing = draw.orthographic ? normal.z : offset;
  const double nearest = min(p[0].z, min(p[1].z, p[2].z));
  const double farthest = max(p[0].z, max(p[1].z, p[2].z));
  const double rounding = draw.orthographic ? 0 : 1e-14 * dot(glm::abs(normal), glm::abs(p[0]));
  if (!(abs(facing) > rounding) || !(farthest > 0)) return false;

  const Vec3d terms = (draw.orthographic ? Vec3d(-normal.x, -normal.y, offset) : normal) / facing;
  plane.slope = Vec2f(terms);
  plane.origin = Vec2f(0);
  plane.at_origin = static_cast<float>(terms.z);
  plane.low = static_cast<float>(draw.orthographic ? nearest : 1 / farthest);
  plane.high = static_cast<float>(draw.orthographic ? farthest : 1 / max(nearest, 1e-38));
  plane.front = (facing < 0) != draw.mirrored;
  return true;
}

/// Leaves `polygon` with no corners if nothing of the triangle can be seen.
SK_HD inline void clip_triangle(const Draw& draw, const Vec3f* positions, const Snapped* snapped,
                                ClusterTriangle corners, ScreenPolygon& polygon) {
  ClipVertex buffers[2][kMaxPolygonCorners];
  Vec3d with_depth[3];
  const uint8_t indices[3] = {corners.a, corners.b, corners.c};
  for (int i = 0; i < 3; ++i) {
    const Vec3d p = positions[indices[i]];
    const auto row = [&](int r) {
      const Vec4<double>& m = draw.precise_to_screen[r];
      return std::fma(m.x, p.x, std::fma(m.y, p.y, std::fma(m.z, p.z, m.w)));
    };
    with_depth[i] = {row(0), row(1), row(2)};
    buffers[0][i] = {{Vec2d(with_depth[i]), draw.orthographic ? 1 : with_depth[i].z},
                     snapped[indices[i]]};
  }

  int count = large_depth_plane(with_depth, draw, polygon.plane) ? 3 : 0;
  for (int side = 0; side < 4; ++side) {
    count = clip_to_side(buffers[side % 2], count, side, buffers[1 - side % 2]);
  }

  polygon.corner_count = count;
  polygon.top = -Snapped::kOutside;
  polygon.bottom = Snapped::kOutside;
  for (int i = 0; i < count; ++i) {
    const ClipVertex& vertex = buffers[0][i];
    const auto snap = [&](double scaled) {
      const double limit = 2.0 * kGuardBand;
      return static_cast<int32_t>(std::rint(clamp(scaled / vertex.position.z, -limit, limit)));
    };
    const Snapped corner = vertex.snapped.outside()
                               ? Snapped{snap(vertex.position.x), snap(vertex.position.y)}
                               : vertex.snapped;
    polygon.corners[i] = corner;
    polygon.top = min(polygon.top, corner.y);
    polygon.bottom = max(polygon.bottom, corner.y);
  }
}

/// Whether a vertex is behind the camera or beyond one of the image's sides, a bit for each. A
/// triangle whose corners share a bit cannot be seen, and is spared the clipping.
SK_HD inline uint32_t outside_bits(const Draw& draw, const Vec3f& position, const Vec2i& size) {
  const float depth = affine(draw.to_screen[2], position);
  const float w = draw.orthographic ? 1 : depth;
  const float x = affine(draw.to_screen[0], position);
  const float y = affine(draw.to_screen[1], position);
  // A margin of a whole image, far more than rounding can move a vertex.
  const Vec2f extent = Vec2f(size * kSubpixels) * w;
  return (depth < 0 ? 1U : 0U) | (x < -extent.x ? 2U : 0U) | (x > 2 * extent.x ? 4U : 0U) |
         (y < -extent.y ? 8U : 0U) | (y > 2 * extent.y ? 16U : 0U);
}

}  // namespace shadekiln
