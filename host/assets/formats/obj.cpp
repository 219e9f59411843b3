// Wavefront OBJ: polygons, with UVs, normals, vertex colours and materials.
#include <algorithm>
#include <set>

#include "host/assets/formats/asset_file.h"
#include "host/assets/formats/mesh_file.h"
#include "host/assets/formats/mtl.h"
#include "host/base/text.h"
#include "kernels/math/srgb.h"

namespace shadekiln {
namespace {

class ObjReader {
 public:
  ObjReader(const AssetFile& file, std::string_view text) : file_(file), lines_(file.path, text) {}

  MeshSource read() && {
    while (lines_.next_line()) {
      const std::string_view keyword = lines_.word();
      lines_.drop_comment();
      if (keyword == "v") read_position();
      else if (keyword == "vt") read_uv();
      else if (keyword == "vn")
        mesh_.normals.emplace_back(unit(read_vector("a normal's coordinate")));
      else if (keyword == "f") read_face();
      else if (keyword == "usemtl") use_material();
      else if (keyword == "mtllib") read_libraries();
    }
    positions_.check(mesh_.positions.size());
    check_or_drop(uvs_, mesh_.uvs.size(), &Corner::uv);
    check_or_drop(normals_, mesh_.normals.size(), &Corner::normal);
    finish_colors();
    finish_materials();
    return std::move(mesh_);
  }

 private:
  /// A face may name a vertex that comes later in the file, so the largest index is checked at the
  /// end.
  struct IndexUse {
    std::string_view what;
    int64_t largest = 0;
    std::string location{};

    void check(size_t count) const {
      if (largest > static_cast<int64_t>(count)) {
        throw InputError("{}: {} index {} is out of bounds; the file has {}", location, what,
                         largest, count);
      }
    }
  };

  /// Some exporters write indices into a list that they leave out altogether.
  void check_or_drop(const IndexUse& use, size_t count, uint32_t Corner::* index) {
    if (count > 0 || use.largest == 0) {
      use.check(count);
      return;
    }
    for (Corner& corner : mesh_.corners) corner.*index = Corner::kNone;
    mesh_.extras.warnings.push_back(fmt::format(
        "{}: the file has no {}s, so their indices are ignored", use.location, use.what));
  }

  /// A backslash at the end of a line continues it.
  std::string_view word() {
    std::string_view found = lines_.word();
    while (found == "\\" && lines_.next_line()) found = lines_.word();
    return found;
  }

  Vec3d read_vector(std::string_view what) {
    Vec3d v;
    for (int i = 0; i < 3; ++i) v[i] = lines_.number(word(), what);
    return v;
  }

  void read_position() {
    mesh_.positions.push_back(read_vector("a vertex's coordinate"));
    // One more number is a weight; three or four are a colour.
    Vec3d color;
    int count = 0;
    for (; count < 3 && !lines_.peek_word().empty(); ++count)
      color[count] = lines_.next_number("a vertex's colour");
    if (count < 3) return;
    mesh_.colors.resize(mesh_.positions.size(), Rgbf(-1));
    mesh_.colors.back() = glm::clamp(color, 0.0, 255.0);
  }

  void read_uv() {
    const double u = lines_.number(word(), "a texture coordinate");
    const double v = lines_.peek_word().empty() ? 0 : lines_.number(word(), "a texture coordinate");
    if (!fits_float(u) || !fits_float(v)) throw lines_.error("a texture coordinate is too large");
    mesh_.uvs.emplace_back(u, v);
  }

  uint32_t read_index(std::string_view text, size_t count, IndexUse& use) {
    const std::optional<int64_t> index = parse_integer(text);
    if (!index) throw lines_.error(fmt::format("'{}' is not a {} index", excerpt(text), use.what));
    const auto known = static_cast<int64_t>(count);
    if (*index == 0 || *index < -known) {
      throw lines_.error(
          fmt::format("{} index {} is out of bounds; indices start at 1, and there are {} so far",
                      use.what, *index, count));
    }
    if (*index > std::max(known, use.largest)) use = {use.what, *index, lines_.location()};
    return static_cast<uint32_t>(*index > 0 ? *index - 1 : known + *index);
  }

  /// v, v/vt, v//vn or v/vt/vn
  Corner read_corner(std::string_view text) {
    const auto next_field = [&] {
      const std::string_view field = text.substr(0, text.find('/'));
      text.remove_prefix(std::min(field.size() + 1, text.size()));
      return field;
    };
    Corner corner{read_index(next_field(), mesh_.positions.size(), positions_)};
    if (const auto uv = next_field(); !uv.empty())
      corner.uv = read_index(uv, mesh_.uvs.size(), uvs_);
    if (!text.empty()) corner.normal = read_index(text, mesh_.normals.size(), normals_);
    return corner;
  }

  void read_face() {
    uint32_t count = 0;
    for (std::string_view text = word(); !text.empty(); text = word(), ++count) {
      mesh_.corners.push_back(read_corner(text));
    }
    if (count < 3)
      throw lines_.error("a face needs at least three corners; is the file cut short?");
    mesh_.polygons.push_back({count, material_});
  }

  void use_material() {
    const auto next = static_cast<uint32_t>(material_indices_.size() + 1);
    material_ =
        material_indices_.try_emplace(std::string(lines_.rest_of_line()), next).first->second;
  }

  /// Either one name with spaces in it, or several names.
  void read_libraries() {
    std::error_code ignored;
    std::vector<std::filesystem::path> files{
        file_.find(file_.path, std::string(lines_.rest_of_line()))};
    if (!std::filesystem::is_regular_file(files[0], ignored)) {
      const std::string missing = files[0].string();
      files.clear();
      while (!lines_.peek_word().empty())
        files.push_back(file_.find(file_.path, std::string(lines_.word())));
      std::erase_if(files, [&](const auto& file) {
        return !std::filesystem::is_regular_file(file, ignored);
      });
      if (files.empty()) {
        mesh_.extras.warnings.push_back(fmt::format(
            "{}: {} is missing, so its materials are the default one", lines_.location(), missing));
      }
    }
    for (const std::filesystem::path& file : files) {
      if (libraries_read_.insert(file).second) library_.merge(read_mtl(file_, file));
    }
  }

  /// Colours are sRGB, from 0 to 1 or from 0 to 255. Vertices without one are white.
  void finish_colors() {
    if (mesh_.colors.empty()) return;
    mesh_.colors.resize(mesh_.positions.size(), Rgbf(-1));
    const bool bytes =
        std::ranges::any_of(mesh_.colors, [](const Rgbf& c) { return max_component(c) >= 2; });
    for (Rgbf& color : mesh_.colors)
      color = color.x < 0 ? Rgbf(1) : srgb_to_linear(color / (bytes ? 255.0F : 1.0F));
  }

  void finish_materials() {
    mesh_.materials.resize(material_indices_.size() + 1);
    // Scanners write one material, and no `usemtl`.
    if (material_indices_.empty() && library_.size() == 1)
      mesh_.materials[0] = library_.begin()->second;
    for (const auto& [name, index] : material_indices_) {
      if (library_.contains(name)) mesh_.materials[index] = library_.at(name);
      else if (!libraries_read_.empty())
        mesh_.extras.warnings.push_back(
            fmt::format("{}: material '{}' is not defined, so it is the default one",
                        file_.path.string(), excerpt(name)));
    }
  }

  const AssetFile& file_;
  LineReader lines_;
  MeshSource mesh_;
  IndexUse positions_{"vertex"};
  IndexUse uvs_{"texture coordinate"};
  IndexUse normals_{"normal"};
  MaterialLibrary library_;
  std::set<std::filesystem::path> libraries_read_;
  std::map<std::string, uint32_t> material_indices_;
  uint32_t material_ = 0;
};

}  // namespace

MeshSource read_obj(const AssetFile& file, std::string_view bytes) {
  return ObjReader(file, bytes).read();
}

}  // namespace shadekiln
