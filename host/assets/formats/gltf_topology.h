// How a glTF primitive joins its vertices.
#pragma once

#include "host/assets/formats/gltf_file.h"

namespace shadekiln {

enum class PrimitiveMode : uint8_t {
  kPoints,
  kLines,
  kLineLoop,
  kLineStrip,
  kTriangles,
  kTriangleStrip,
  kTriangleFan
};

/// Three vertices for each triangle, or two for each line or point. `indices` may be null.
std::vector<uint32_t> list_vertices(PrimitiveMode mode, const GltfValues* indices, size_t vertices);

}  // namespace shadekiln
