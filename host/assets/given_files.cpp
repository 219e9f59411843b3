#include "host/assets/given_files.h"

#include "host/base/files.h"

namespace shadekiln {
namespace {

template <class Row>
uint64_t hash_rows(std::span<const Row> rows, uint64_t seed) {
  return hash_bytes({reinterpret_cast<const char*>(rows.data()), rows.size_bytes()}, seed);
}

template <class Row>
void check_vertex_rows(std::string_view name, std::span<const Row> rows, size_t vertex_count) {
  if (!rows.empty() && rows.size() != vertex_count)
    throw InputError("{} has {} rows, but there are {} vertices", name, rows.size(), vertex_count);
  const auto bad = std::ranges::find_if(
      rows, [](const Row& row) { return !all(lessThanEqual(glm::abs(row), Row(FLT_MAX))); });
  if (bad != rows.end())
    throw InputError("row {} of {} has a NaN, or a number too large for f32", bad - rows.begin(),
                     name);
}

void add_faces(const MeshArrays& arrays, MeshSource& mesh) {
  if (arrays.faces.empty() || arrays.faces.size() > kMaxTriangles)
    throw InputError("there are {} faces; a mesh needs from 1 to {}", arrays.faces.size(),
                     kMaxTriangles);
  for (const Vec3<int64_t>& face : arrays.faces) {
    for (const int64_t index : {face.x, face.y, face.z}) {
      if (index < 0 || index >= std::ssize(arrays.vertices))
        throw InputError("face {} names vertex {}, but there are {}, counted from 0",
                         mesh.polygons.size(), index, arrays.vertices.size());
      const auto vertex = static_cast<uint32_t>(index);
      mesh.corners.push_back({vertex, arrays.uvs.empty() ? Corner::kNone : vertex,
                              arrays.normals.empty() ? Corner::kNone : vertex});
    }
    mesh.polygons.push_back({3});
  }
}

}  // namespace

std::string give_mesh(const MeshArrays& arrays, GivenFiles& files) {
  uint64_t hash = hash_rows(arrays.faces, 0);
  const auto take = [&](std::string_view name, auto rows) {
    check_vertex_rows(name, rows, arrays.vertices.size());
    hash = hash_rows(rows, hash);
    return rows;
  };
  MeshSource mesh;
  for (const Vec3d& position : take("vertices", arrays.vertices))
    mesh.positions.push_back(position);
  for (const Vec3d& normal : take("normals", arrays.normals))
    mesh.normals.emplace_back(unit(normal));
  for (const Vec2d& uv : take("uvs", arrays.uvs)) mesh.uvs.emplace_back(uv);
  for (const Vec3d& color : take("colors", arrays.colors))
    mesh.colors.emplace_back(glm::clamp(color, 0.0, 1.0));
  add_faces(arrays, mesh);
  const std::string name = fmt::format("mesh-{:016x}.array", hash);
  files[name] = {name, "", nullptr, std::make_shared<const MeshSource>(std::move(mesh))};
  return name;
}

std::string give_image(Image image, GivenFiles& files) {
  check_image("the image", image);
  const uint64_t hash =
      hash_bytes(image.bytes, hash_number(image.size.x, static_cast<uint64_t>(image.type)));
  const std::string name = fmt::format("image-{:016x}.array", hash);
  files[name] = {name, "", std::make_shared<const Image>(std::move(image))};
  return name;
}

}  // namespace shadekiln
