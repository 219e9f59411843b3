// A triangle mesh as the kernels read it.
#pragma once

#include "kernels/math/vector.h"

namespace shadekiln {

/// Two 16-byte loads. v runs up the image.
struct alignas(16) Vertex {
  Vec3f position;
  float u;
  Vec3f normal;  ///< Zero asks for the triangle's own normal.
  float v;
};

/// Counter-clockwise as seen from the front.
struct alignas(16) Triangle {
  uint32_t a;
  uint32_t b;
  uint32_t c;
  uint32_t material;
};

/// The most triangles, and the most vertices, in a cluster.
inline constexpr int kClusterSize = 128;

/// Neighbouring triangles that one block rasterises, transforming each of their vertices once.
struct alignas(16) Cluster {
  uint32_t first_position;
  uint32_t position_count;
  uint32_t first_triangle;
  uint32_t triangle_count;
};

/// A triangle's corners, counted from its cluster's first position.
struct alignas(4) ClusterTriangle {
  uint8_t a;
  uint8_t b;
  uint8_t c;
};

struct MeshView {
  const Vertex* vertices;
  const Triangle* triangles;
  const Vec4f* tangents;  ///< Per vertex, with the bitangent's sign in w. Null without UVs.
  const Vec4f* colors;    ///< Per vertex, with alpha; or null.
  const Vec2f* more_uvs;  ///< UV sets from 1 on, one after another; or null.

  const Cluster* clusters;
  const Vec3f* cluster_positions;
  const ClusterTriangle* cluster_triangles;  ///< In the order of `triangles`.
  uint32_t cluster_count;
  uint32_t triangle_count;
  uint32_t vertex_count;
  Vec3f origin;  ///< Added to a position, gives it from the origin of the mesh's file.
};

}  // namespace shadekiln
