// Adds a small triangle to the lists of the tiles that it reaches.
#pragma once

#include "kernels/exec/memory.h"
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
  const auto from_start = [&](Snapped corner) {
    return Vec2<int16_t>(corner.x - start.x, corner.y - start.y);
  };
  const DepthPlane local = plane.in_pixels_from(start);
  store(bins.triangle(frame, plane.triangle),
        {{from_start(a), from_start(sign > 0 ? b : c), from_start(sign > 0 ? c : b)},
         local.slope,
         local.at_origin,
         local.low,
         local.high});

  const Vec2<uint32_t> first = box.first;
  const Vec2<uint32_t> last = box.last;
  bool fits = true;
  Vec2<uint32_t> tile(first.x / Tile::kWidth, first.y / Tile::kHeight);
  while (tile.y <= last.y / Tile::kHeight) {
    const uint32_t number =
        frame * tiles_per_frame(hits.size) + tile.y * tiles_per_row(hits.size) + tile.x;
    const Vec2i corner = tile * Vec2<uint32_t>(Tile::kWidth, Tile::kHeight);
    const int rows =
        min(box.last.y + 1, corner.y + int{Tile::kHeight}) - max(box.first.y, corner.y);
    const Vec2<int8_t> offset = corner - box.first;
    const uint32_t slot = increment_in_groups(bins.counts[number]);
    if (slot < TileBins::kCapacity)
      store(bins.entries + (size_t{number} * TileBins::kCapacity + slot),
            {plane.triangle, offset.x, offset.y, static_cast<uint8_t>(rows),
             static_cast<uint8_t>(plane.front)});
    else fits = false;
    if (++tile.x > last.x / Tile::kWidth) tile = {first.x / Tile::kWidth, tile.y + 1};
  }
  return fits;
}

}  // namespace shadekiln
