// One block draws one cluster of one draw. It projects the cluster's vertices into shared memory,
// then gives each triangle as many lanes as its size can use: one, eight or the whole block.
#include "kernels/exec/launch.h"
#include "kernels/raster/large_triangle.h"
#include "kernels/raster/rasterize.h"
#include "kernels/raster/small_triangle.h"

namespace shadekiln {
namespace {

struct RasterizeClusters {
  static constexpr int kLanes = kClusterSize;
  static constexpr int kBlocksPerMultiprocessor = 10;
  /// A triangle whose bounds hold more pixels than this is shared by a stamp of lanes.
  static constexpr int kMaxPixelsForOneLane = 48;
  static constexpr int kStampWidth = 4;  // Four hits fill a 32-byte sector.
  static constexpr int kStampHeight = 2;
  static constexpr int kStampLanes = kStampWidth * kStampHeight;
  static constexpr int kPolygonsAtOnce = 16;
  static constexpr int kWarpLanes = 32;

  struct Shared {
    Snapped snapped[kClusterSize];
    Vec3f exact[kClusterSize];
    uint8_t medium[kClusterSize];
    uint8_t large[kClusterSize];
    int medium_count;
    int large_count;
    ScreenPolygon polygons[kPolygonsAtOnce];
    Span spans[kLanes];
  };

  /// What all of a block's lanes work on.
  struct Task {
    const Draw& draw;
    Cluster cluster;
    Scissor scissor;
    Shared& shared;
  };

  MeshView mesh;
  const Draw* const* draws;
  HitBuffer hits;
  int band_rows;

  SK_HD void operator()(Block<kLanes> block, Shared& shared) const {
    const int first_row = static_cast<int>(block.index.z) * band_rows;
    const Task task{*draws[block.index.y],
                    mesh.clusters[block.index.x],
                    {hits.size.x, first_row, min(first_row + band_rows, hits.size.y) - 1},
                    shared};
    block.phase([&](int lane) { project_vertex(task, lane); });
    block.phase([&](int lane) { draw_or_defer(task, lane); });
    block.each_lane([&](int lane) {
      const Vec2i in_stamp(lane % kStampWidth, lane % kStampLanes / kStampWidth);
      for (int i = lane / kStampLanes; i < shared.medium_count; i += kLanes / kStampLanes) {
        draw_small<kStampWidth, kStampHeight>(task, shared.medium[i], in_stamp);
      }
    });
    for (int first = 0; first < shared.large_count; first += kPolygonsAtOnce) {
      draw_large(block, task, first);
    }
  }

  SK_HD void project_vertex(const Task& task, int lane) const {
    if (lane == 0) task.shared.medium_count = task.shared.large_count = 0;
    if (lane >= static_cast<int>(task.cluster.position_count)) return;
    const ScreenVertex vertex = project(task.draw, positions(task)[lane]);
    task.shared.snapped[lane] = vertex.snapped;
    task.shared.exact[lane] = vertex.exact;
  }

  SK_HD void draw_or_defer(const Task& task, int triangle) const {
    if (triangle >= static_cast<int>(task.cluster.triangle_count)) return;
    Shared& shared = task.shared;
    const ClusterTriangle t = corners(task, triangle);
    const Bounds bounds = Bounds::of(shared.snapped[t.a], shared.snapped[t.b], shared.snapped[t.c]);
    if (!bounds.is_small()) {
      if (might_be_seen(task, t)) shared.large[increment_in_block(shared.large_count)] = triangle;
      return;
    }
    const Vec2i extent = bounds.high - bounds.low;
    if (extent.x * extent.y > kMaxPixelsForOneLane * kSubpixels * kSubpixels) {
      shared.medium[increment_in_block(shared.medium_count)] = triangle;
    } else {
      draw_small<1, 1>(task, triangle, {0, 0});
    }
  }

  template <int StepX, int StepY>
  SK_HD void draw_small(const Task& task, int triangle, const Vec2i& lane) const {
    const Shared& shared = task.shared;
    const ClusterTriangle t = corners(task, triangle);
    const Snapped a = shared.snapped[t.a];
    const Snapped b = shared.snapped[t.b];
    const Snapped c = shared.snapped[t.c];
    const Bounds bounds = Bounds::of(a, b, c);
    for (int layer = 0; layer < hits.layer_count; ++layer) {
      const PixelBox box = PixelBox::of(bounds, hits.offsets[layer], task.scissor);
      if (box.empty()) continue;
      const DepthPlane plane =
          small_depth_plane(shared.exact[t.a], shared.exact[t.b], shared.exact[t.c],
                            task.draw.mirrored, number(task, triangle));
      walk_box<StepX, StepY>(a, b, c, plane, box, lane, target(task, layer));
    }
  }

  SK_HD void draw_large(Block<kLanes> block, const Task& task, int first) const {
    Shared& shared = task.shared;
    const int count = min(shared.large_count - first, kPolygonsAtOnce);
    block.phase([&](int lane) {
      if (lane >= count) return;
      const int triangle = shared.large[first + lane];
      clip_triangle(task.draw, positions(task), shared.snapped, corners(task, triangle),
                    shared.polygons[lane]);
      shared.polygons[lane].plane.triangle = number(task, triangle);
    });
    for (int i = 0; i < count; ++i) {
      for (int layer = 0; layer < hits.layer_count; ++layer) {
        fill_polygon(block, task, shared.polygons[i], target(task, layer));
      }
    }
    block.phase([](int /*lane*/) {});  // The polygons are about to be replaced.
  }

  /// Each lane finds one row's span; then each warp fills whole rows, so that its writes coalesce.
  SK_HD static void fill_polygon(Block<kLanes> block, const Task& task,
                                 const ScreenPolygon& polygon, const RasterTarget& target) {
    Span* spans = task.shared.spans;
    const int top = max(first_pixel_from(polygon.top, target.offset.y), task.scissor.first_row);
    const int end =
        min(first_pixel_from(polygon.bottom, target.offset.y), task.scissor.last_row + 1);
    for (int first_row = top; first_row < end; first_row += kLanes) {
      const int rows = min(end - first_row, kLanes);
      block.phase([&](int lane) {
        if (lane < rows) spans[lane] = polygon.span(first_row + lane, target.offset, target.width);
      });
      block.phase([&](int lane) {
        const DepthPlane plane = polygon.plane;
        for (int i = lane / kWarpLanes; i < rows; i += kLanes / kWarpLanes) {
          const int y = first_row + i;
          for (int x = spans[i].begin + lane % kWarpLanes; x < spans[i].end; x += kWarpLanes) {
            plane.write(target.layer[y * target.width + x],
                        Vec2i(x, y) * kSubpixels + target.offset, target.orthographic);
          }
        }
      });
    }
  }

  [[nodiscard]] SK_HD bool might_be_seen(const Task& task, ClusterTriangle t) const {
    const auto bits = [&](int i) { return outside_bits(task.draw, positions(task)[i], hits.size); };
    return (bits(t.a) & bits(t.b) & bits(t.c)) == 0;
  }

  [[nodiscard]] SK_HD const Vec3f* positions(const Task& task) const {
    return mesh.cluster_positions + task.cluster.first_position;
  }

  [[nodiscard]] SK_HD ClusterTriangle corners(const Task& task, int triangle) const {
    return mesh.cluster_triangles[task.cluster.first_triangle + triangle];
  }

  SK_HD static uint32_t number(const Task& task, int triangle) {
    return task.draw.first_triangle + task.cluster.first_triangle + triangle;
  }

  [[nodiscard]] SK_HD RasterTarget target(const Task& task, int layer) const {
    return {hits.layer(task.draw.frame, layer), hits.size.x, hits.offsets[layer],
            task.draw.orthographic};
  }
};

/// A few clusters of huge triangles would leave the device idle, so then several blocks draw each
/// cluster, a band of rows apiece.
int rows_per_band(const Executor& executor, size_t blocks, int height) {
  const size_t blocks_to_fill_device = executor.on_gpu ? 4096 : 128;
  constexpr int kMinRows = 32;
  const auto bands = static_cast<int>(divide_rounding_up(blocks_to_fill_device, blocks));
  return max(divide_rounding_up(height, bands), kMinRows);
}

}  // namespace

void rasterize(const Executor& executor, const MeshDraws& mesh_draws, const HitBuffer& hits) {
  const MeshView& mesh = mesh_draws.mesh;
  for (uint32_t first = 0; first < mesh_draws.draw_count; first += kMaxGridRows) {
    const uint32_t draws = min(mesh_draws.draw_count - first, kMaxGridRows);
    const int rows = rows_per_band(executor, size_t{mesh.cluster_count} * draws, hits.size.y);
    const auto bands = static_cast<uint32_t>(divide_rounding_up(hits.size.y, rows));
    launch(executor, {mesh.cluster_count, draws, bands},
           RasterizeClusters{mesh, mesh_draws.draws + first, hits, rows});
  }
}

}  // namespace shadekiln
