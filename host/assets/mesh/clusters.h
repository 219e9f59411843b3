// Groups neighbouring triangles into the clusters that the rasteriser draws.
#pragma once

#include "host/assets/mesh/welded_mesh.h"
#include "kernels/geometry/mesh_view.h"

namespace shadekiln {

struct Clusters {
  std::vector<uint32_t> order;  ///< The source's triangles, in the order they are drawn.
  std::vector<Cluster> clusters;
  std::vector<Vec3f> positions;
  std::vector<ClusterTriangle> triangles;
};

Clusters build_clusters(const WeldedMesh& mesh);

}  // namespace shadekiln
