// Meshes in PLY: faces or triangle strips, with normals, UVs and vertex colours.
#include "host/assets/formats/asset_file.h"
#include "host/assets/formats/mesh_file.h"
#include "host/assets/formats/ply_format.h"
#include "kernels/math/srgb.h"

namespace shadekiln {
namespace {

using Row = std::vector<std::vector<double>>;

/// Where a vector's components are in a row.
class Columns {
 public:
  /// Each entry lists the names that one component goes by.
  Columns(const PlyElement& element, const std::vector<Names>& components) {
    for (const Names& names : components) {
      const std::optional<size_t> column = element.find(names);
      if (column && !element.properties[*column].count_type) columns_.push_back(*column);
    }
    if (columns_.size() != components.size()) columns_.clear();
  }

  [[nodiscard]] bool present() const { return !columns_.empty(); }
  [[nodiscard]] size_t first() const { return columns_[0]; }

  [[nodiscard]] Vec3d read(const Row& row) const {
    Vec3d value(0);
    for (size_t i = 0; i < columns_.size(); ++i) value[static_cast<int>(i)] = row[columns_[i]][0];
    return value;
  }

 private:
  std::vector<size_t> columns_;
};

bool fits_float(const Vec3d& v) {
  return shadekiln::fits_float(v.x) && shadekiln::fits_float(v.y) && shadekiln::fits_float(v.z);
}

class PlyReader {
 public:
  PlyReader(const AssetFile& file, std::string_view bytes) : file_(file), ply_(file.path, bytes) {}

  MeshSource read() && {
    const auto vertices = std::ranges::find(ply_.elements(), "vertex", &PlyElement::name);
    if (vertices == ply_.elements().end())
      throw ply_.error("the header declares no vertex element");
    vertex_count_ = vertices->count;
    read_textures();
    for (const PlyElement& element : ply_.elements()) {
      if (&element == &*vertices) read_vertices(element);
      else if (element.name == "face" || element.name == "tristrips") read_faces(element);
      else
        for (uint64_t i = 0; i < element.count && !element.properties.empty(); ++i)
          ply_.read_row(element, i, row_);
    }
    attach_vertex_attributes();
    return std::move(mesh_);
  }

 private:
  void read_textures() {
    mesh_.materials.resize(std::max<size_t>(ply_.texture_files().size(), 1));
    for (size_t i = 0; i < ply_.texture_files().size(); ++i) {
      TextureSpec texture;
      texture.file = {file_.find(file_.path, ply_.texture_files()[i]), file_.path.string()};
      mesh_.materials[i][kAlbedo.name].texture = texture;
    }
  }

  void read_vertices(const PlyElement& element) {
    const Columns position(element, {{"x"}, {"y"}, {"z"}});
    const Columns normal(element, {{"nx"}, {"ny"}, {"nz"}});
    const Columns uv(element,
                     {{"u", "s", "texture_u", "texture_s"}, {"v", "t", "texture_v", "texture_t"}});
    const Columns color(
        element, {{"red", "diffuse_red"}, {"green", "diffuse_green"}, {"blue", "diffuse_blue"}});
    if (!position.present()) throw ply_.error("the vertices have no x, y and z");
    const BinaryType color_type = element.properties[color.present() ? color.first() : 0].type;
    const double white = color_type.kind == 'f' ? 1 : color_type.size == 2 ? 65535 : 255;

    for (uint64_t i = 0; i < element.count; ++i) {
      ply_.read_row(element, i, row_);
      const auto checked = [&](const Columns& columns, std::string_view what) {
        const Vec3d value = columns.read(row_);
        if (!fits_float(value))
          throw ply_.error(fmt::format("the {} of vertex {} is NaN or infinite", what, i));
        return value;
      };
      mesh_.positions.push_back(checked(position, "position"));
      // Scanners write NaN where they have no normal; such corners get a computed one.
      if (normal.present())
        mesh_.normals.emplace_back(fits_float(normal.read(row_)) ? unit(normal.read(row_))
                                                                 : Vec3d(0));
      if (uv.present()) vertex_uvs_.emplace_back(checked(uv, "texture coordinate"));
      if (color.present())
        mesh_.colors.push_back(
            srgb_to_linear(Rgbf(glm::clamp(checked(color, "colour") / white, 0.0, 1.0))));
    }
  }

  void read_faces(const PlyElement& element) {
    const std::optional<size_t> indices = element.find({"vertex_indices", "vertex_index"});
    if (!indices && element.count > 0) throw ply_.error("the faces have no vertex_indices");
    const std::optional<size_t> uvs = element.find({"texcoord"});
    const Columns texture(element, {{"texnumber"}});
    for (uint64_t i = 0; i < element.count; ++i) {
      ply_.read_row(element, i, row_);
      const std::vector<double>& list = row_[indices.value_or(0)];
      if (element.name == "tristrips") {
        add_strips(list);
      } else if (list.size() >= 3) {
        const double number = texture.read(row_).x;
        const bool known = number >= 0 && number < static_cast<double>(mesh_.materials.size());
        add_face(list, known ? static_cast<uint32_t>(number) : 0);
        if (uvs && row_[*uvs].size() == 2 * list.size()) add_corner_uvs(row_[*uvs]);
      }
    }
  }

  void add_face(const std::vector<double>& indices, uint32_t material) {
    for (const double index : indices) {
      if (!(index >= 0 && index < static_cast<double>(vertex_count_) && index < 0x1p32 &&
            index == std::floor(index))) {
        throw ply_.error(
            fmt::format("vertex index {} of face {} is out of bounds; the file has {} vertices",
                        index, mesh_.polygons.size(), vertex_count_));
      }
      mesh_.corners.push_back({static_cast<uint32_t>(index)});
    }
    mesh_.polygons.push_back({static_cast<uint32_t>(indices.size()), material});
  }

  /// For the face that was added last.
  void add_corner_uvs(const std::vector<double>& values) {
    Corner* corner = &mesh_.corners[mesh_.corners.size() - values.size() / 2];
    for (size_t i = 0; i < values.size(); i += 2, ++corner) {
      if (!fits_float({values[i], values[i + 1], 0}))
        throw ply_.error("a texture coordinate is NaN or infinite");
      corner->uv = static_cast<uint32_t>(mesh_.uvs.size());
      mesh_.uvs.emplace_back(values[i], values[i + 1]);
    }
  }

  /// -1 starts a new strip, and every other triangle of a strip is wound backwards.
  void add_strips(const std::vector<double>& list) {
    size_t length = 0;
    for (size_t i = 0; i < list.size(); ++i) {
      length = list[i] == -1 ? 0 : length + 1;
      if (length < 3) continue;
      const size_t swap = length % 2 == 0 ? 1 : 0;
      add_face({list[i - 2 + swap], list[i - 1 - swap], list[i]}, 0);
    }
  }

  void attach_vertex_attributes() {
    const auto first_vertex_uv = static_cast<uint32_t>(mesh_.uvs.size());
    mesh_.uvs.insert(mesh_.uvs.end(), vertex_uvs_.begin(), vertex_uvs_.end());
    for (Corner& corner : mesh_.corners) {
      if (!mesh_.normals.empty()) corner.normal = corner.position;
      if (!vertex_uvs_.empty() && corner.uv == Corner::kNone)
        corner.uv = first_vertex_uv + corner.position;
    }
  }

  const AssetFile& file_;
  PlyFile ply_;
  MeshSource mesh_;
  std::vector<Vec2f> vertex_uvs_;
  uint64_t vertex_count_ = 0;
  Row row_;
};

}  // namespace

MeshSource read_ply(const AssetFile& file, std::string_view bytes) {
  return PlyReader(file, bytes).read();
}

}  // namespace shadekiln
