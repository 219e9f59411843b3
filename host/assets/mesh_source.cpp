#include "host/assets/mesh_source.h"

#include "host/base/files.h"
#include "host/base/text.h"

namespace shadekiln {

MeshSource read_mesh_file(const std::filesystem::path& file) {
  if (!is_mesh_file(file)) throw InputError("{} is not an OBJ, PLY or STL mesh", file.string());
  // Below this size no file can hold more corners than a 32-bit index counts.
  const std::string bytes = read_file(file, size_t{1} << 32U);
  if (bytes.empty()) throw InputError("{} is empty", file.string());
  const std::string extension = lowercase(file.extension().string());
  const auto read = extension == ".obj" ? read_obj : extension == ".ply" ? read_ply : read_stl;
  MeshSource source = read(file, bytes);
  if (source.polygons.empty()) {
    throw InputError("{} has no faces; it is a point cloud, or is cut short", file.string());
  }
  return source;
}

}  // namespace shadekiln
