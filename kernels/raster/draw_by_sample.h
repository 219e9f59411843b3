// The rasteriser's first kernel for HitLayout::kByPixel. A lane sets up one triangle of a cluster,
// and then takes one sample position in all of them. So a warp's lanes walk the same pixels in
// step, and write whole cache lines.
#pragma once

#include "kernels/exec/launch.h"
#include "kernels/raster/cluster_task.h"
#include "kernels/raster/small_triangle.h"

namespace shadekiln {

template <class Coverage>
struct DrawBySample {
  static constexpr int kLanes = kClusterSize;
  static constexpr int kBlocksPerMultiprocessor = std::same_as<Coverage, FullCoverage> ? 10 : 6;

  /// Its positions are counted from the top left corner of its box.
  struct alignas(16) ReadyTriangle {
    PixelBox box;
    EdgeFunction edges[3];
    DepthPlane plane;
  };

  struct Shared {
    Snapped snapped[kClusterSize];
    Vec3f exact[kClusterSize];
    ReadyTriangle ready[kClusterSize];
    int ready_count;
    int large_count;
  };

  DrawGroup group;
  HitBuffer hits;
  AppendList deferred;  ///< As in DrawSmallTriangles
  int row_stride;  ///< The grid's depth, a power of two. Its blocks take turns at the image's rows.

  SK_HD void operator()(Block<kLanes> block, Shared& shared) const {
    const MeshDraw mesh = load(group.draws + block.index.y);
    if (block.index.x >= mesh.cluster_count) return;
    const ClusterTask task = ClusterTask::of(mesh, block.index.x);
    block.phase([&](int lane) {
      if (lane == 0) shared.ready_count = shared.large_count = 0;
      task.project_position(lane, shared.snapped, shared.exact);
    });
    block.phase([&](int lane) {
      if (lane < task.triangle_count) set_up(block, task, shared, lane);
    });
    block.each_lane([&](int lane) {
      const int lanes = hits.lanes_per_pixel();
      const int layer = lane & (lanes - 1);
      if (layer >= hits.layer_count) return;
      const Vec2i offset = hits.offsets[layer];
      Hit* const first = &hits.at(task.draw.frame, layer, {0, 0});
      for (int i = lane / lanes; i < shared.ready_count; i += kLanes / lanes)
        draw(block, task, shared.ready[i], layer, offset, first);
    });
  }

  [[nodiscard]] SK_HD int first_row(Block<kLanes> block, const PixelBox& box) const {
    return box.first.y + ((static_cast<int>(block.index.z) - box.first.y) & (row_stride - 1));
  }

  SK_HD void set_up(Block<kLanes> block, const ClusterTask& task, Shared& shared,
                    int triangle) const {
    const ClusterTriangle t = load(task.triangles + triangle);
    const Snapped a = shared.snapped[t.a];
    const Snapped b = shared.snapped[t.b];
    const Snapped c = shared.snapped[t.c];
    const Bounds bounds = Bounds::of(a, b, c);
    if (!bounds.is_small()) {
      if (block.index.z == 0 && increment_in_block(shared.large_count) == 0)
        deferred.append(block.index.y * group.most_clusters + block.index.x);
      return;
    }
    const PixelBox box = PixelBox::around(bounds, hits.size);
    const int32_t sign = orientation(a, b, c);
    if (box.empty() || sign == 0 || first_row(block, box) > box.last.y) return;
    const DepthPlane plane =
        small_depth_plane(shared.exact[t.a], shared.exact[t.b], shared.exact[t.c],
                          task.draw.mirrored, task.first_number + triangle);
    if (task.coverage<Coverage>(group, plane.triangle).is_culled(plane.front)) return;
    hits.touch(task.draw.frame, box.first, box.last);
    const Vec2i corner = box.first * kSubpixels;
    shared.ready[increment_in_block(shared.ready_count)] = {
        box,
        {EdgeFunction::of(a, b, sign, corner), EdgeFunction::of(b, c, sign, corner),
         EdgeFunction::of(c, a, sign, corner)},
        plane};
  }

  /// `first` is the layer's hit in the frame's first pixel.
  SK_FLATTEN SK_HD void draw(Block<kLanes> block, const ClusterTask& task,
                             const ReadyTriangle& triangle, int layer, const Vec2i& offset,
                             Hit* first) const {
    const PixelBox box = triangle.box;
    const EdgeFunction ab = triangle.edges[0].shifted(offset);
    const EdgeFunction bc = triangle.edges[1].shifted(offset);
    const EdgeFunction ca = triangle.edges[2].shifted(offset);
    const DepthPlane plane = triangle.plane.in_pixels_from(box.first * kSubpixels + offset);
    const Hit::Maker maker = Hit::of(plane.triangle, plane.front, task.draw.orthographic);
    const auto coverage = task.coverage<Coverage>(group, plane.triangle);
    const Vec2i last = box.last - box.first;
    SK_NO_UNROLL
    for (int y = first_row(block, box) - box.first.y; y <= last.y; y += row_stride) {
      const int row = (box.first.y + y) * hits.size.x + box.first.x;
      SK_NO_UNROLL
      for (Vec2i step(0, y); step.x <= last.x; ++step.x) {
        if ((ab.at(step) | bc.at(step) | ca.at(step)) >= 0 &&
            coverage.covers_sample(hits, layer, box.first + step)) {
          const int place = (row + step.x) * hits.layer_count;
          plane.write(first[place], step, maker);
        }
      }
    }
  }
};

}  // namespace shadekiln
