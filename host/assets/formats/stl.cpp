// STL, binary and text. Its facet normals say nothing that the corners do not, and are ignored.
#include "host/assets/formats/mesh_file.h"
#include "host/base/binary.h"
#include "host/base/text.h"

namespace shadekiln {
namespace {

constexpr size_t kHeaderBytes = 84;
constexpr size_t kFacetBytes = 50;

void add_corner(MeshSource& mesh, const Vec3d& position) {
  mesh.corners.push_back({static_cast<uint32_t>(mesh.positions.size())});
  mesh.positions.push_back(position);
}

MeshSource read_binary(const std::filesystem::path& file, std::string_view bytes) {
  if (bytes.size() < kHeaderBytes)
    throw InputError("{} is cut short within its header", file.string());
  const auto count = static_cast<size_t>(BinaryType{'u', 4}.read(&bytes[kHeaderBytes - 4], false));
  const size_t present = (bytes.size() - kHeaderBytes) / kFacetBytes;
  if (present < count) {
    throw InputError("{} is cut short: it declares {} triangles and holds {}", file.string(), count,
                     present);
  }
  MeshSource mesh;
  mesh.polygons.assign(count, {3});
  for (size_t corner = 0; corner < 3 * count; ++corner) {
    const size_t start = kHeaderBytes + corner / 3 * kFacetBytes + 12 * (1 + corner % 3);
    Vec3d position;
    for (int axis = 0; axis < 3; ++axis) {
      position[axis] = BinaryType{'f', 4}.read(&bytes[start + sizeof(float) * axis], false);
      if (!std::isfinite(position[axis])) {
        throw InputError("{}: byte {}: a vertex of triangle {} is NaN or infinite", file.string(),
                         start, corner / 3);
      }
    }
    add_corner(mesh, position);
  }
  return mesh;
}

MeshSource read_text(const std::filesystem::path& file, std::string_view text) {
  MeshSource mesh;
  LineReader lines(file, text);
  uint32_t corners = 0;
  bool ended = false;
  for (std::string word; !(word = lowercase(lines.word_on_any_line())).empty();) {
    if (word == "vertex") {
      Vec3d position;
      for (int axis = 0; axis < 3; ++axis)
        position[axis] = lines.next_number("a vertex's coordinate");
      add_corner(mesh, position);
      ++corners;
      ended = false;
    } else if (word == "endloop") {
      if (corners < 3) throw lines.error("a facet needs three vertices");
      mesh.polygons.push_back({std::exchange(corners, 0)});
    } else if (word == "solid" || word == "endsolid") {
      ended = word == "endsolid";
      lines.next_line();  // The rest is a name, which may be any word.
    }
  }
  if (!ended || corners != 0) throw lines.error("the file is cut short: there is no endsolid");
  return mesh;
}

}  // namespace

MeshSource read_stl(const AssetFile& file, std::string_view bytes) {
  // Binary files often start with "solid" too, but their count of triangles holds a zero byte.
  const std::string_view start = bytes.substr(0, kHeaderBytes + kFacetBytes);
  const bool text = start.find('\0') == std::string_view::npos &&
                    lowercase(start).find("solid") != std::string::npos;
  return text ? read_text(file.path, bytes) : read_binary(file.path, bytes);
}

}  // namespace shadekiln
