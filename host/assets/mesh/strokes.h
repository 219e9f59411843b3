// Points and lines, which have no width, as thin solids that cameras and rays can meet.
#pragma once

#include <span>

#include "host/assets/mesh/mesh_source.h"

namespace shadekiln {

/// A line between two of a mesh's positions, or a point if they are the same one.
struct Stroke {
  uint32_t from;
  uint32_t to;
  uint32_t material;
  bool has_uvs;
};

/// The most triangles that one becomes.
inline constexpr size_t kTrianglesPerStroke = 8;

/// Every list of `mesh` that is not empty must have one entry for each position, and its polygons
/// must be triangles. Records what the mesh was without them in its extras.
void add_strokes(std::span<const Stroke> strokes, MeshSource& mesh);

}  // namespace shadekiln
