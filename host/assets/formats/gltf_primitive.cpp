#include "host/assets/formats/gltf_primitive.h"

#include <draco/compression/decode.h>

#include "host/base/text.h"

namespace shadekiln {
namespace {

/// The attributes that shape or colour a surface.
bool is_used(const std::string& attribute) { return !attribute.starts_with('_'); }

double largest_of(draco::DataType type) {
  switch (type) {
    case draco::DT_INT8: return INT8_MAX;
    case draco::DT_UINT8: return UINT8_MAX;
    case draco::DT_INT16: return INT16_MAX;
    case draco::DT_UINT16: return UINT16_MAX;
    default: return 1;
  }
}

void read_draco(GltfFile& file, const Json& primitive, const Json& draco_part,
                std::map<std::string, GltfValues>& arrays) {
  const std::string_view bytes = file.buffer_view(draco_part.at("bufferView"));
  draco::DecoderBuffer buffer;
  buffer.Init(bytes.data(), bytes.size());
  const auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
  if (!decoded.ok())
    throw InputError("its Draco data is damaged: {}", decoded.status().error_msg());
  const draco::Mesh& mesh = *decoded.value();

  GltfValues& indices = arrays["indices"];
  for (draco::FaceIndex face(0); face < mesh.num_faces(); ++face) {
    for (const draco::PointIndex& point : mesh.face(face)) indices.numbers.push_back(point.value());
  }
  for (const auto& [name, id] : draco_part.at("attributes").items()) {
    const draco::PointAttribute* attribute =
        mesh.GetAttributeByUniqueId(static_cast<uint32_t>(whole_number(id)));
    if (attribute == nullptr) throw InputError("its Draco data lacks an attribute that it lists");
    // Draco scales integers only if its own flag is set, and exporters set the accessor's.
    const bool scaled =
        !attribute->normalized() &&
        file.item("accessors", primitive.at("attributes").at(name)).value("normalized", false);
    const double largest = scaled ? largest_of(attribute->data_type()) : 1;
    GltfValues& values = arrays[name] = {clamp<size_t>(attribute->num_components(), 1, 4), {}};
    for (draco::PointIndex point(0); point < mesh.num_points(); ++point) {
      std::array<float, 4> value{};
      attribute->ConvertValue<float, 4>(attribute->mapped_index(point), value.data());
      for (size_t i = 0; i < values.width; ++i) values.numbers.push_back(value[i] / largest);
    }
  }
}

/// Renumbers the list from 0, and returns the vertices' old numbers.
std::vector<uint32_t> renumber(std::vector<uint32_t>& list) {
  std::vector<uint32_t> used = list;
  std::ranges::sort(used);
  used.erase(std::ranges::unique(used).begin(), used.end());
  for (uint32_t& vertex : list) vertex = std::ranges::lower_bound(used, vertex) - used.begin();
  return used;
}

}  // namespace

GltfPrimitive GltfPrimitive::read(GltfFile& file, const Json& primitive, PrimitiveMode mode) {
  GltfPrimitive result;
  std::map<std::string, GltfValues>& arrays = result.attributes;
  const Json& attributes = primitive.at("attributes");
  const Json& draco_part = extension_of(primitive, "KHR_draco_mesh_compression");
  if (!draco_part.empty()) read_draco(file, primitive, draco_part, arrays);
  else if (primitive.contains("indices")) arrays["indices"] = file.accessor(primitive["indices"]);

  const auto indices = arrays.extract("indices");
  if (!indices && !arrays.contains("POSITION"))
    arrays["POSITION"] = file.accessor(attributes.at("POSITION"));
  const size_t vertices =
      arrays.contains("POSITION")
          ? arrays["POSITION"].count()
          : whole_number(file.item("accessors", attributes.at("POSITION")).at("count"));
  result.list = list_vertices(mode, indices ? &indices.mapped() : nullptr, vertices);
  if (arrays.empty() && result.list.size() < vertices) result.part = renumber(result.list);

  for (const auto& [name, accessor] : attributes.items()) {
    if (is_used(name) && !arrays.contains(name))
      arrays[name] = file.accessor(accessor, result.subset());
  }
  for (const auto& [name, values] : arrays) {
    if (values.count() < arrays.at("POSITION").count())
      throw InputError("a primitive has fewer values of {} than positions", excerpt(name));
  }
  return result;
}

}  // namespace shadekiln
