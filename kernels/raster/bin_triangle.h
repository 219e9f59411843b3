// Adds a small triangle to the lists of the tiles that it reaches.
#pragma once

#include "kernels/raster/small_triangle.h"
#include "kernels/raster/tile_bins.h"

namespace shadekiln {

/// False if it is too large, reaches behind an orthographic camera, or finds a list full.
SK_HD inline bool bin_triangle(Snapped a, Snapped b, Snapped c, const DepthPlane& plane,
                               const PixelBox& box, const HitBuffer& hits, uint32_t frame,
                               const TileBins& bins) {
  const Bounds bounds = Bounds::of(a, b, c);
  if (max(bounds.high.x - bounds.low.x, bounds.high.y - bounds.low.y) >
          BinnedTriangle::kMaxExtent ||
      !(plane.low > 0))
    return false;
  const int32_t sign = orientation(a, b, c);
  if (sign == 0) return true;
  const Vec2i start = box.first * kSubpixels + hits.offsets[0];
  const auto edge = [&](Snapped from, Snapped to) -> BinnedTriangle::Edge {
    // Its steps are whole multiples of a pixel, so dividing by that changes no sign.
    const EdgeFunction whole = EdgeFunction::of(from, to, sign, start);
    return {static_cast<float>(whole.at_start >> kSubpixelBits) + 0.5F,
            static_cast<float>(whole.per_y >> kSubpixelBits),
            whole.per_x == 0 ? -0x1p20F
                             : -exact_reciprocal(static_cast<float>(whole.per_x >> kSubpixelBits))};
  };
  const DepthPlane local = plane.in_pixels_from(start);
  bins.put(frame, plane.triangle,
           {{edge(a, b), edge(b, c), edge(c, a)},
            local.slope,
            local.at_origin,
            local.low,
            local.high,
            box.first,
            Hit::of(plane.triangle, plane.front, false).advantage});

  const Vec2<uint32_t> first = box.first;
  const Vec2<uint32_t> last = box.last;
  bool fits = true;
  Vec2<uint32_t> tile(first.x / Tile::kWidth, first.y / Tile::kHeight);
  while (tile.y <= last.y / Tile::kHeight) {
    const uint32_t number =
        frame * tiles_per_frame(hits.size) + tile.y * tiles_per_row(hits.size) + tile.x;
    const uint32_t top = max(first.y, tile.y * Tile::kHeight);
    const uint32_t end = min(last.y + 1, (tile.y + 1) * Tile::kHeight);
    const uint32_t slot = increment_in_groups(bins.counts, number);
    if (slot < TileBins::kCapacity)
      store(bins.entries + (size_t{number} * TileBins::kCapacity + slot),
            {plane.triangle, top % Tile::kHeight, end - top});
    else fits = false;
    if (++tile.x > last.x / Tile::kWidth) tile = {first.x / Tile::kWidth, tile.y + 1};
  }
  return fits;
}

}  // namespace shadekiln
