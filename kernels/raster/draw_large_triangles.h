// The rasteriser's second kernel. Its blocks share out the deferred clusters, and draw their large
// triangles with every lane.
#pragma once

#include "kernels/exec/launch.h"
#include "kernels/exec/memory.h"
#include "kernels/raster/cluster_task.h"
#include "kernels/raster/large_triangle.h"
#include "kernels/raster/small_triangle.h"

namespace shadekiln {

template <class Coverage>
struct DrawLargeTriangles {
  static constexpr int kLanes = kClusterSize;
  static constexpr int kBlocksPerMultiprocessor = 6;
  static constexpr int kWarpLanes = 32;
  static constexpr int kMinBandRows = 16;

  struct Shared {
    Snapped snapped[kClusterSize];
    ScreenPolygon polygons[kClusterSize];
    int polygon_count;
    Span spans[kLanes];
  };

  struct Band {
    int first_row;
    int end_row;
    int first_layer;
    int end_layer;
  };

  DrawGroup group;
  HitBuffer hits;
  AppendList deferred;
  uint32_t block_count;

  SK_HD void operator()(Block<kLanes> block, Shared& shared) const {
    const uint32_t clusters = deferred.size();
    if (clusters == 0) return;
    // A few clusters would leave most blocks idle, so then each is split into its layers, and into
    // bands of rows.
    const bool by_pixel = hits.layout == HitLayout::kByPixel;
    const int layers = clusters < block_count && !by_pixel ? 1 : hits.layer_count;
    const uint32_t parts = clusters * (hits.layer_count / layers);
    const int wanted_bands = static_cast<int>(divide_rounding_up(2 * block_count, parts));
    const int rows = max(divide_rounding_up(hits.size.y, wanted_bands),
                         by_pixel ? kLanes / hits.lanes_per_pixel() : kMinBandRows);
    const uint32_t items = parts * divide_rounding_up(hits.size.y, rows);
    for (uint32_t item = block.index.x; item < items; item += block_count) {
      const uint32_t entry = deferred[item % clusters];
      const uint32_t per_draw = group.most_clusters;
      const int first_row = static_cast<int>(item / parts) * rows;
      const int first_layer = static_cast<int>(item % parts / clusters);
      draw_cluster(
          block, ClusterTask::of(load(group.draws + entry / per_draw), entry % per_draw),
          {first_row, min(first_row + rows, hits.size.y), first_layer, first_layer + layers},
          shared);
    }
  }

  SK_HD void draw_cluster(Block<kLanes> block, const ClusterTask& task, Band band,
                          Shared& shared) const {
    block.phase([&](int lane) {
      if (lane == 0) shared.polygon_count = 0;
      if (lane < task.position_count)
        shared.snapped[lane] = project(task.draw, task.positions[lane]).snapped;
    });
    block.phase([&](int lane) {
      if (lane >= task.triangle_count || !needs_drawing(task, task.triangles[lane], shared)) return;
      ScreenPolygon& polygon = shared.polygons[increment_in_block(shared.polygon_count)];
      clip_triangle(task.draw, task.positions, shared.snapped, task.triangles[lane], polygon);
      polygon.plane.triangle = task.first_number + lane;
    });
    for (int i = 0; i < shared.polygon_count; ++i) {
      const ScreenPolygon& polygon = shared.polygons[i];
      if (polygon.corner_count == 0 ||
          task.coverage<Coverage>(group, polygon.plane.triangle).is_culled(polygon.plane.front))
        continue;
      if (hits.layout == HitLayout::kByPixel) {
        block.each_lane([&](int lane) { fill_by_sample(task, polygon, band, lane); });
        continue;
      }
      for (int layer = band.first_layer; layer < band.end_layer; ++layer)
        fill(block, task, polygon, band, layer, shared.spans);
    }
    block.phase([](int /*lane*/) {});  // The next cluster replaces the polygons.
  }

  [[nodiscard]] SK_HD bool needs_drawing(const ClusterTask& task, ClusterTriangle t,
                                         const Shared& shared) const {
    if (Bounds::of(shared.snapped[t.a], shared.snapped[t.b], shared.snapped[t.c]).is_small())
      return false;
    const auto bits = [&](int i) { return outside_bits(task.draw, task.positions[i], hits.size); };
    return (bits(t.a) & bits(t.b) & bits(t.c)) == 0;
  }

  /// A lane takes one layer of every few rows.
  SK_HD void fill_by_sample(const ClusterTask& task, const ScreenPolygon& polygon, Band band,
                            int lane) const {
    const int lanes = hits.lanes_per_pixel();
    const int layer = lane & (lanes - 1);
    if (layer >= hits.layer_count) return;
    const Vec2i offset = hits.offsets[layer];
    const DepthPlane plane = polygon.plane;
    const Hit::Maker maker = Hit::of(plane.triangle, plane.front, task.draw.orthographic);
    const auto coverage = task.coverage<Coverage>(group, plane.triangle);
    const int top = first_pixel_from(polygon.top, offset.y);
    const int end = min(first_pixel_from(polygon.bottom, offset.y), band.end_row);
    for (int y = max(polygon.top >> kSubpixelBits, band.first_row) + lane / lanes; y < end;
         y += kLanes / lanes) {
      const Span span = polygon.span(y, offset, hits.size.x);
      if (y < top || span.begin >= span.end) continue;
      hits.touch(task.draw.frame, {span.begin, y}, {span.end - 1, y});
      Hit* const row = &hits.at(task.draw.frame, layer, {0, y});
      for (int x = span.begin; x < span.end; ++x) {
        if (coverage.covers_sample(hits, layer, {x, y}))
          plane.write(row[ptrdiff_t{x} * hits.layer_count],
                      Vec2f(Vec2i(x, y) * kSubpixels + offset) - plane.origin, maker);
      }
    }
  }

  /// Each lane finds one row's span; then each warp fills whole rows, so that its writes coalesce.
  SK_HD void fill(Block<kLanes> block, const ClusterTask& task, const ScreenPolygon& polygon,
                  Band band, int layer, Span* spans) const {
    const RasterTarget target = task.target(hits, layer);
    const auto coverage = task.coverage<Coverage>(group, polygon.plane.triangle);
    const int top = max(first_pixel_from(polygon.top, target.offset.y), band.first_row);
    const int end = min(first_pixel_from(polygon.bottom, target.offset.y), band.end_row);
    for (int first_row = top; first_row < end; first_row += kLanes) {
      const int rows = min(end - first_row, kLanes);
      block.phase([&](int lane) {
        if (lane >= rows) return;
        const int y = first_row + lane;
        const Span span = spans[lane] = polygon.span(y, target.offset, target.width);
        if (span.begin < span.end) hits.touch(task.draw.frame, {span.begin, y}, {span.end - 1, y});
      });
      block.phase([&](int lane) {
        const DepthPlane plane = polygon.plane;
        for (int i = lane / kWarpLanes; i < rows; i += kLanes / kWarpLanes) {
          const int y = first_row + i;
          for (int x = spans[i].begin + lane % kWarpLanes; x < spans[i].end; x += kWarpLanes) {
            if (!coverage.covers_sample(hits, layer, {x, y})) continue;
            plane.write(target.layer[y * target.width + x],
                        Vec2f(Vec2i(x, y) * kSubpixels + target.offset) - plane.origin,
                        Hit::of(plane.triangle, plane.front, target.orthographic));
          }
        }
      });
    }
  }
};

}  // namespace shadekiln
