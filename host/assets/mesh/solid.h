// Makes a mesh enclose a volume, whatever its holes and its winding.
#pragma once

#include <vector>

#include "host/assets/mesh/clusters.h"
#include "kernels/scene/bvh_view.h"

namespace shadekiln {

/// Every edge is crossed as often one way as the other, so each point in space has a winding
/// number.
struct Solid {
  std::vector<Vertex> vertices;
  std::vector<Triangle> triangles;  ///< The mesh's in their own order, then the caps
  std::vector<bool> reversed;       ///< Which of the mesh's were turned over
};

/// Neighbours are wound alike, as most of their area was. A triangle that repeats another is left
/// with no area. Each hole gets a fan around its centre.
Solid make_solid(const std::vector<Vertex>& vertices, const std::vector<Triangle>& triangles);

/// A solid whose points are moved along their normals, in the order of its clusters.
struct GrownSolid {
  Clusters clusters;
  std::vector<BvhTriangle> grown;
  std::vector<BvhTriangle> original;
};

GrownSolid grow(const Solid& solid, float distance);

WeldedMesh weld(const std::vector<Vertex>& vertices, const std::vector<Triangle>& triangles);

}  // namespace shadekiln
