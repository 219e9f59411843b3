// One cluster of one draw: what a block of the rasteriser works on.
#pragma once

#include "kernels/exec/memory.h"
#include "kernels/raster/coverage.h"
#include "kernels/raster/rasterize.h"
#include "kernels/raster/screen_vertex.h"

namespace shadekiln {

struct ClusterTask {
  Draw draw;
  const Vec3f* positions;
  const ClusterTriangle* triangles;
  int position_count;
  int triangle_count;
  uint32_t first_number;  ///< Its first triangle's, in the scene

  SK_HD static ClusterTask of(const MeshDraw& mesh, uint32_t cluster_index) {
    const Cluster cluster = load(mesh.clusters + cluster_index);
    const Draw draw = load(mesh.draw);
    return {draw,
            mesh.positions + cluster.first_position,
            mesh.triangles + cluster.first_triangle,
            static_cast<int>(cluster.position_count),
            static_cast<int>(cluster.triangle_count),
            draw.first_triangle + cluster.first_triangle};
  }

  [[nodiscard]] SK_HD Vec3f position(int index) const {
    return {load(&positions[index].x), load(&positions[index].y), load(&positions[index].z)};
  }

  /// One lane's share of projecting the cluster.
  SK_HD void project_position(int index, Snapped* snapped, Vec3f* exact) const {
    if (index >= position_count) return;
    const ScreenVertex vertex = project(draw, position(index));
    snapped[index] = vertex.snapped;
    exact[index] = vertex.exact;
  }

  /// `number` is the triangle's in the scene.
  template <class Coverage>
  [[nodiscard]] SK_HD Coverage coverage(const DrawGroup& group, uint32_t number) const {
    if constexpr (std::same_as<Coverage, FullCoverage>) return {draw.single_sided};
    else return {group.frames + draw.frame, draw.instance, number - draw.first_triangle};
  }

  [[nodiscard]] SK_HD RasterTarget target(const HitBuffer& hits, int layer) const {
    return {hits.layer(draw.frame, layer), hits.size.x, hits.offsets[layer], draw.orthographic};
  }
};

}  // namespace shadekiln
