// A mesh in the flat buffers that go to the device.
#pragma once

#include "host/assets/mesh/clusters.h"
#include "host/assets/mesh/mesh_source.h"

namespace shadekiln {

/// Where a mesh lies in its file's own coordinates.
struct MeshExtent {
  Vec3d low;
  Vec3d high;
  double radius;  ///< From the box's centre to the farthest vertex.
  /// A stored position p is at origin + scale × p. Stored positions lie between -1 and 1, so that
  /// f32 serves a mesh of any size at any distance from its origin. The scale is a power of two.
  Vec3d origin;
  double scale;
};

struct Mesh {
  std::vector<Vertex> vertices;
  std::vector<Vec4f> tangents;  ///< Empty without UVs.
  std::vector<Vec4f> colors;
  std::vector<Vec2f> more_uvs;  ///< As in MeshView
  std::vector<Triangle> triangles;
  Clusters clusters;
  MeshExtent extent;
  std::vector<MaterialSpec> materials;
  std::vector<SourceImage> images;
  AssetExtras extras;

  /// Its triangles and their box, without the solids that stand for points and lines.
  [[nodiscard]] StrokeSummary as_in_file() const {
    return extras.strokes.value_or(StrokeSummary{0, 0, triangles.size(), extent.low, extent.high});
  }
};

/// Throws InputError, without a file's name.
Mesh build_mesh(MeshSource source, NormalMode normals);

}  // namespace shadekiln
