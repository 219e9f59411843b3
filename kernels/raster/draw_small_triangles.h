// The rasteriser's first kernel. A block projects one cluster's vertices into shared memory, then
// gives each triangle one lane or eight, by its size. A cluster with larger ones is left to the
// second kernel.
#pragma once

#include "kernels/exec/launch.h"
#include "kernels/exec/memory.h"
#include "kernels/raster/bin_triangle.h"
#include "kernels/raster/cluster_task.h"
#include "kernels/raster/small_triangle.h"

namespace shadekiln {

/// With `Bins`, it first offers each triangle to the tiles' lists.
template <bool OneLayer, class Coverage, bool Bins = false>
struct DrawSmallTriangles {
  static constexpr int kLanes = kClusterSize;
  static constexpr int kBlocksPerMultiprocessor = Bins ? 12 : OneLayer ? 9 : 7;
  /// A triangle whose bounds hold more pixels than this is shared by a stamp of lanes.
  static constexpr int kMaxPixelsForOneLane = 48;
  static constexpr int kStampWidth = 4;  // Four hits fill a 32-byte sector.
  static constexpr int kStampHeight = 2;
  static constexpr int kStampLanes = kStampWidth * kStampHeight;

  struct Shared {
    Snapped snapped[kClusterSize];
    Vec3f exact[kClusterSize];
    uint8_t medium[kClusterSize];
    int medium_count;
    int large_count;
  };

  DrawGroup group;
  HitBuffer hits;
  /// Clusters for the second kernel: draw × the group's most clusters + cluster
  AppendList deferred;
  int layer_stride;  ///< The grid's depth. Its blocks take turns at the layers.
  TileBins bins;

  SK_HD void operator()(Block<kLanes> block, Shared& shared) const {
    const MeshDraw mesh = load(group.draws + block.index.y);
    if (block.index.x >= mesh.cluster_count) return;
    const ClusterTask task = ClusterTask::of(mesh, block.index.x);
    block.phase([&](int lane) {
      if (lane == 0) shared.medium_count = shared.large_count = 0;
      task.project_position(lane, shared.snapped, shared.exact);
    });
    block.phase([&](int lane) {
      if (lane < task.triangle_count) draw_or_defer(block, task, shared, lane);
    });
    block.each_lane([&](uint32_t lane) {
      const Vec2i in_stamp(lane % kStampWidth, lane % kStampLanes / kStampWidth);
      for (auto i = static_cast<int>(lane / kStampLanes); i < shared.medium_count;
           i += kLanes / kStampLanes) {
        draw<kStampWidth, kStampHeight>(block, task, shared, shared.medium[i], in_stamp);
      }
    });
  }

  SK_HD void draw_or_defer(Block<kLanes> block, const ClusterTask& task, Shared& shared,
                           int triangle) const {
    const ClusterTriangle t = load(task.triangles + triangle);
    const Bounds bounds = Bounds::of(shared.snapped[t.a], shared.snapped[t.b], shared.snapped[t.c]);
    const Vec2i extent = bounds.high - bounds.low;
    if (!bounds.is_small()) {
      if (block.index.z > 0 || increment_in_block(shared.large_count) > 0) return;
      deferred.append(block.index.y * group.most_clusters + block.index.x);
    } else if (Bins && bin(task, shared, triangle, bounds)) {
      return;
    } else if (extent.x * extent.y > kMaxPixelsForOneLane * kSubpixels * kSubpixels) {
      shared.medium[increment_in_block(shared.medium_count)] = triangle;
    } else {
      draw<1, 1>(block, task, shared, triangle, {0, 0});
    }
  }

  SK_HD static DepthPlane plane_of(const ClusterTask& task, const Shared& shared, int triangle) {
    const ClusterTriangle t = load(task.triangles + triangle);
    return small_depth_plane(shared.exact[t.a], shared.exact[t.b], shared.exact[t.c],
                             task.draw.mirrored, task.first_number + triangle);
  }

  /// False if it is still to be drawn.
  [[nodiscard]] SK_HD bool bin(const ClusterTask& task, const Shared& shared, int triangle,
                               const Bounds& bounds) const {
    const ClusterTriangle t = load(task.triangles + triangle);
    const PixelBox box = PixelBox::of(bounds, hits.offsets[0], hits.size);
    if (box.empty()) return true;
    const DepthPlane plane = plane_of(task, shared, triangle);
    return task.coverage<Coverage>(group, plane.triangle).is_culled(plane.front) ||
           bin_triangle(shared.snapped[t.a], shared.snapped[t.b], shared.snapped[t.c], plane, box,
                        hits, task.draw.frame, bins);
  }

  template <int StepX, int StepY>
  SK_HD void draw(Block<kLanes> block, const ClusterTask& task, const Shared& shared, int triangle,
                  const Vec2i& lane) const {
    const ClusterTriangle t = load(task.triangles + triangle);
    const Snapped a = shared.snapped[t.a];
    const Snapped b = shared.snapped[t.b];
    const Snapped c = shared.snapped[t.c];
    const Bounds bounds = Bounds::of(a, b, c);
    for (int layer = OneLayer ? 0 : static_cast<int>(block.index.z);
         layer < (OneLayer ? 1 : hits.layer_count); layer += OneLayer ? 1 : layer_stride) {
      const PixelBox box = PixelBox::of(bounds, hits.offsets[layer], hits.size);
      if (box.empty()) continue;

      const DepthPlane plane = plane_of(task, shared, triangle);
      const auto coverage = task.coverage<Coverage>(group, plane.triangle);
      if (coverage.is_culled(plane.front)) return;
      hits.touch<StepX, StepY>(task.draw.frame, box.first, box.last, lane);
      walk_box<StepX, StepY>(
          a, b, c, plane, box, lane, task.target(hits, layer),
          [&](const Vec2i& pixel) { return coverage.covers_sample(hits, layer, pixel); });
    }
  }
};

}  // namespace shadekiln
