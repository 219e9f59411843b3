// Rasterises a mesh at its UV coordinates.
#pragma once

#include <vector>

#include "kernels/geometry/mesh_view.h"
#include "kernels/scene/interior.h"

namespace shadekiln {

struct UvAtlas {
  std::vector<uint32_t> triangles;
  std::vector<AtlasView::Face> faces;
  AtlasView view;  ///< Its pointers are not set.
};

/// The map covers the unit square, or all the UVs if they reach beyond it. Throws InputError,
/// without the mesh's name, if they cover nothing or overlap.
UvAtlas make_atlas(const std::vector<Vertex>& vertices, const std::vector<Triangle>& triangles,
                   int side);

}  // namespace shadekiln
