#include "host/assets/formats/gltf_topology.h"

namespace shadekiln {

std::vector<uint32_t> list_vertices(PrimitiveMode mode, const GltfValues* indices,
                                    size_t vertices) {
  using enum PrimitiveMode;
  std::vector<uint32_t> list;
  const auto add = [&](std::initializer_list<size_t> places) {
    for (const size_t place : places) {
      const double index =
          indices != nullptr ? indices->numbers[place] : static_cast<double>(place);
      if (!(index >= 0 && index < static_cast<double>(vertices)))
        throw InputError("index {} is out of bounds; its primitive has {} vertices", index,
                         vertices);
      list.push_back(static_cast<uint32_t>(index));
    }
  };
  const size_t count = indices != nullptr ? indices->numbers.size() : vertices;
  for (size_t i = 0; i < count; ++i) {
    if (mode == kPoints) add({i, i});
    if (mode == kLineLoop) add({i, (i + 1) % count});
    if (i + 1 < count && (mode == kLineStrip || (mode == kLines && i % 2 == 0))) add({i, i + 1});
    if (i + 2 >= count) continue;
    if (mode == kTriangles && i % 3 == 0) add({i, i + 1, i + 2});
    if (mode == kTriangleStrip) add({i, i + 1 + i % 2, i + 2 - i % 2});
    if (mode == kTriangleFan) add({0, i + 1, i + 2});
  }
  return list;
}

}  // namespace shadekiln
