// The rasteriser: fills a hit buffer from a batch's triangles.
#pragma once

#include "kernels/exec/executor.h"
#include "kernels/raster/tile_bins.h"
#include "kernels/scene/hit_buffer.h"

namespace shadekiln {

/// One appearance of a mesh.
struct alignas(16) MeshDraw {
  const Draw* draw;
  const Cluster* clusters;
  const Vec3f* positions;
  const ClusterTriangle* triangles;
  uint32_t cluster_count;

  static MeshDraw of(const MeshView& mesh, const Draw* draw) {
    return {draw, mesh.clusters, mesh.cluster_positions, mesh.cluster_triangles,
            mesh.cluster_count};
  }
};

/// Draws that share a launch. Each gets a block for every cluster of the largest, so their meshes
/// should be of about one size.
struct DrawGroup {
  const MeshDraw* draws;
  uint32_t draw_count;
  uint32_t most_clusters;
  const Frame* frames = nullptr;  ///< Set only if coverage depends on each triangle's material.
};

/// The words of device memory that `rasterize` needs for its own use.
size_t raster_scratch_size(const DrawGroup& group);

/// Adds to what `hits` holds. With `bins`, which take one layer, TileHits must finish the work.
void rasterize(const Executor& executor, const DrawGroup& group, const HitBuffer& hits,
               uint32_t* scratch, const TileBins& bins = {});

}  // namespace shadekiln
