// A glTF primitive's vertices, plain or compressed by Draco.
#pragma once

#include "host/assets/formats/gltf_topology.h"

namespace shadekiln {

struct GltfPrimitive {
  std::map<std::string, GltfValues> attributes;
  std::vector<uint32_t> list;  ///< As list_vertices gives it, counting the vertices that are here
  /// Many primitives can share large accessors. One that uses little of them holds only this part.
  std::optional<std::vector<uint32_t>> part;

  [[nodiscard]] GltfSubset subset() const { return part ? &*part : nullptr; }

  static GltfPrimitive read(GltfFile& file, const Json& primitive, PrimitiveMode mode);
};

}  // namespace shadekiln
