// Splits polygons into triangles.
#pragma once

#include "host/assets/mesh/mesh_source.h"

namespace shadekiln {

/// Makes every polygon a triangle: n corners give n - 2 of them, wound the same way. Throws
/// InputError for a concave polygon with too many corners.
void triangulate(MeshSource& mesh);

}  // namespace shadekiln
