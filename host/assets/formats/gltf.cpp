// glTF 2.0: the default scene in its default pose, as one mesh.
#include "host/assets/formats/gltf_nodes.h"
#include "host/assets/formats/gltf_primitive.h"
#include "host/assets/mesh/strokes.h"
#include "host/base/text.h"

namespace shadekiln {
namespace {

constexpr std::array<std::string_view, 13> kKnownExtensions{
    "EXT_mesh_gpu_instancing",    "EXT_meshopt_compression",
    "EXT_texture_webp",           "KHR_draco_mesh_compression",
    "KHR_lights_punctual",        "KHR_materials_emissive_strength",
    "KHR_materials_ior",          "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission", "KHR_materials_unlit",
    "KHR_materials_volume",       "KHR_mesh_quantization",
    "KHR_texture_transform"};

using Arrays = std::map<std::string, GltfValues>;

const GltfValues* find_array(const Arrays& arrays, const std::string& name) {
  return arrays.contains(name) ? &arrays.at(name) : nullptr;
}

/// Normals and tangents that are not finite count as missing.
Vec3f usable_direction(const Vec3d& v) { return std::isfinite(dot(v, v)) ? unit(v) : Vec3d(0); }

class GltfReader {
 public:
  GltfReader(const AssetFile& asset, std::string_view bytes) : file_(asset, bytes), nodes_(file_) {}

  MeshSource read() && {
    check_extensions();
    read_gltf_materials(file_, mesh_);
    choose_uv_sets();
    for (const size_t index : nodes_.in_scene()) {
      const Json& node = file_.item("nodes", index);
      if (node.contains("mesh")) add_node(node, nodes_.to_world(index));
    }
    add_strokes(strokes_, mesh_);
    AssetExtras& extras = mesh_.extras;
    nodes_.add_cameras_and_lights(extras);
    std::ranges::sort(extras.ignored);
    extras.ignored.erase(std::ranges::unique(extras.ignored).begin(), extras.ignored.end());
    mesh_.flat_without_normals = true;
    return std::move(mesh_);
  }

 private:
  void check_extensions() {
    const auto is_known = [](const Json& name) {
      return std::ranges::count(kKnownExtensions, name.get<std::string>()) > 0;
    };
    for (const Json& name : member(file_.root(), "extensionsRequired")) {
      if (!is_known(name))
        throw InputError("it requires the extension {}, which is not supported",
                         excerpt(name.get<std::string>()));
    }
    for (const Json& name : member(file_.root(), "extensionsUsed")) {
      if (!is_known(name)) mesh_.extras.ignored.push_back(name);
    }
  }

  /// Tangents follow set 0, so each material's normal map trades sets with that.
  void choose_uv_sets() {
    int sets = 1;
    for (MaterialSpec& material : mesh_.materials) {
      const std::optional<TextureSpec>& normals = material[kNormalMap.name].texture;
      const int first = first_uv_sets_.emplace_back(normals ? normals->uv_set : 0);
      for (auto& [name, value] : material.values) {
        if (!value.texture) continue;
        value.texture->uv_set = traded(value.texture->uv_set, first);
        sets = max(sets, value.texture->uv_set + 1);
      }
    }
    mesh_.more_uvs.resize(sets - 1);
  }

  static int traded(int set, int first) { return set == first ? 0 : set == 0 ? first : set; }

  void add_node(const Json& node, const glm::dmat4& to_world) {
    const Json& mesh = file_.item("meshes", node["mesh"]);
    for (const Json& primitive : mesh.at("primitives")) {
      const size_t number = whole_number_or(primitive, "mode", 4);
      if (number > 6) throw InputError("{} is not a primitive's mode", number);
      const auto mode = static_cast<PrimitiveMode>(number);
      const bool strokes = mode < PrimitiveMode::kTriangles;
      if (!primitive.at("attributes").contains("POSITION")) continue;
      GltfPrimitive vertices = GltfPrimitive::read(file_, primitive, mode);
      morph(vertices, member(primitive, "targets"),
            member(node.contains("weights") ? node : mesh, "weights"));
      const Arrays& arrays = vertices.attributes;
      const std::vector<uint32_t>& list = vertices.list;
      if (primitive.contains("material")) (void)file_.item("materials", primitive["material"]);
      const auto material =
          static_cast<uint32_t>(whole_number_or(primitive, "material", first_uv_sets_.size() - 1));

      // A skinned mesh is placed by its joints alone.
      const bool skinned =
          node.contains("skin") && arrays.contains("JOINTS_0") && arrays.contains("WEIGHTS_0");
      const std::vector<glm::dmat4> placements =
          skinned ? std::vector<glm::dmat4>(1) : instances(node, to_world);
      const size_t triangles = strokes ? list.size() / 2 * kTrianglesPerStroke : list.size() / 3;
      const size_t added = max(triangles, arrays.at("POSITION").count() / 3) * placements.size();
      check_room_for(added);
      for (const glm::dmat4& placement : placements) {
        const auto first = static_cast<uint32_t>(mesh_.positions.size());
        const bool has_uvs =
            add_primitive(arrays, strokes ? std::span<const uint32_t>() : list, material,
                          skinned ? skin(arrays, node["skin"]) : std::vector{placement});
        if (strokes)
          add_strokes_of(list, first,
                         arrays.contains("NORMAL") ? material : unlit_copy_of(material), has_uvs);
      }
    }
  }

  void check_room_for(size_t triangles) const {
    const size_t held = max(mesh_.polygons.size() + strokes_.size() * kTrianglesPerStroke,
                            mesh_.positions.size() / 3);
    if (held + triangles > kMaxTriangles)
      throw InputError("with its instances it has more than {} triangles", kMaxTriangles);
  }

  void add_strokes_of(std::span<const uint32_t> pairs, uint32_t first, uint32_t material,
                      bool has_uvs) {
    for (size_t i = 0; i < pairs.size(); i += 2)
      strokes_.push_back({first + pairs[i], first + pairs[i + 1], material, has_uvs});
  }

  /// For points and lines without normals, which the specification leaves unlit.
  uint32_t unlit_copy_of(uint32_t material) {
    const auto [found, added] = unlit_copies_.try_emplace(material, mesh_.materials.size());
    if (added) {
      mesh_.materials.push_back(mesh_.materials[material]);
      mesh_.materials.back().model = &find_model("unlit");
    }
    return found->second;
  }

  void morph(GltfPrimitive& vertices, const Json& targets, const Json& weights) {
    Arrays& arrays = vertices.attributes;
    for (size_t target = 0; target < min(targets.size(), weights.size()); ++target) {
      const double weight = weights.at(target);
      for (const auto& [name, accessor] : targets.at(target).items()) {
        if (weight == 0 || !arrays.contains(name)) continue;
        GltfValues& base = arrays[name];
        const GltfValues change = file_.accessor(accessor, vertices.subset());
        for (size_t i = 0; i < min(base.count(), change.count()); ++i) {
          for (size_t k = 0; k < min(base.width, change.width); ++k)
            base.numbers[i * base.width + k] += weight * change.numbers[i * change.width + k];
        }
      }
    }
  }

  /// EXT_mesh_gpu_instancing
  std::vector<glm::dmat4> instances(const Json& node, const glm::dmat4& to_world) {
    const Json& attributes = member(extension_of(node, "EXT_mesh_gpu_instancing"), "attributes");
    Arrays arrays;
    size_t count = SIZE_MAX;
    for (const auto& [name, accessor] : attributes.items())
      count = min(count, (arrays[name] = file_.accessor(accessor)).count());
    std::vector<glm::dmat4> placements;
    for (size_t i = 0; i < (arrays.empty() ? 1 : count); ++i) {
      const auto part = [&](const char* name, const Vec4<double>& fallback) {
        return arrays.contains(name) ? arrays[name].at(i, fallback) : fallback;
      };
      placements.push_back(to_world * compose_transform(part("TRANSLATION", Vec4<double>(0)),
                                                        part("ROTATION", {0, 0, 0, 1}),
                                                        part("SCALE", Vec4<double>(1))));
    }
    return placements;
  }

  const std::vector<glm::dmat4>& joints_of(const Json& skin) {
    const Json& entry = file_.item("skins", skin);
    const auto [known, added] = joints_.try_emplace(whole_number(skin));
    std::vector<glm::dmat4>& joints = known->second;
    if (!added) return joints;
    const GltfValues unbind = entry.contains("inverseBindMatrices")
                                  ? file_.accessor(entry["inverseBindMatrices"])
                                  : GltfValues{};
    for (const Json& joint : entry.at("joints")) {
      (void)file_.item("nodes", joint);
      glm::dmat4 matrix(1);
      for (int i = 0; i < 16 && unbind.width == 16 && joints.size() < unbind.count(); ++i)
        matrix[i / 4][i % 4] = unbind.numbers[joints.size() * 16 + i];
      joints.push_back(nodes_.to_world(whole_number(joint)) * matrix);
    }
    return joints;
  }

  /// One transform for each vertex.
  std::vector<glm::dmat4> skin(const Arrays& arrays, const Json& index) {
    const std::vector<glm::dmat4>& joints = joints_of(index);
    std::vector<glm::dmat4> sums(arrays.at("POSITION").count(), glm::dmat4(0));
    for (int set = 0;; ++set) {
      const GltfValues* which = find_array(arrays, fmt::format("JOINTS_{}", set));
      const GltfValues* weights = find_array(arrays, fmt::format("WEIGHTS_{}", set));
      if (which == nullptr || weights == nullptr) break;
      for (size_t i = 0; i < 4 * sums.size(); ++i) {
        const double joint = which->at(i / 4)[static_cast<int>(i % 4)];
        const double weight = weights->at(i / 4)[static_cast<int>(i % 4)];
        if (weight == 0) continue;
        if (!(joint >= 0 && joint < static_cast<double>(joints.size())))
          throw InputError("joint {} is out of bounds", joint);
        sums[i / 4] += joints[static_cast<size_t>(joint)] * weight;
      }
    }
    // The last entry is the sum of the weights, which quantising leaves a little off 1.
    for (glm::dmat4& sum : sums) sum = sum[3][3] > 0 ? sum / sum[3][3] : glm::dmat4(1);
    return sums;
  }

  /// `transforms` has one for each vertex, or one for all. Returns whether it has UVs.
  bool add_primitive(const Arrays& arrays, std::span<const uint32_t> triangles, uint32_t material,
                     const std::vector<glm::dmat4>& transforms) {
    const auto first = static_cast<uint32_t>(mesh_.positions.size());
    const auto transform_of = [&](size_t vertex) -> const glm::dmat4& {
      return transforms[min(vertex, transforms.size() - 1)];
    };
    const GltfValues& positions = arrays.at("POSITION");
    const GltfValues* normals = find_array(arrays, "NORMAL");
    const GltfValues* tangents = normals != nullptr ? find_array(arrays, "TANGENT") : nullptr;
    for (size_t i = 0; i < positions.count(); ++i) {
      const glm::dmat3 m(transform_of(i));
      const double side = determinant(m) < 0 ? -1 : 1;
      const Vec3d position =
          mesh_.positions.emplace_back(transform_of(i) * Vec4<double>(Vec3d(positions.at(i)), 1));
      if (!std::isfinite(dot(position, position)))
        throw InputError("a vertex's position is not finite");
      // Cofactors turn normals rightly, even where a scale of 0 leaves no inverse.
      const glm::dmat3 cofactors(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
      mesh_.normals.push_back(normals != nullptr
                                  ? usable_direction(cofactors * Vec3d(normals->at(i)) * side)
                                  : Vec3f(0));
      const Vec4<double> tangent = tangents != nullptr ? tangents->at(i) : Vec4<double>(0);
      const Vec3f along = usable_direction(m * Vec3d(tangent));
      mesh_.tangents.emplace_back(along, along == Vec3f(0) ? 0 : tangent.w < 0 ? -side : side);
    }
    add_colors(find_array(arrays, "COLOR_0"), first);
    const bool has_uvs = add_uvs(arrays, first_uv_sets_[material]);

    for (size_t i = 0; i < triangles.size(); i += 3) {
      const size_t swapped = determinant(glm::dmat3(transform_of(triangles[i]))) < 0 ? 1 : 0;
      for (const size_t place : {i, i + 1 + swapped, i + 2 - swapped}) {
        const uint32_t vertex = first + triangles[place];
        mesh_.corners.push_back({vertex, has_uvs ? vertex : Corner::kNone, vertex});
      }
      mesh_.polygons.push_back({3, material});
    }
    return has_uvs;
  }

  static double finite_or(double value, double fallback) {
    return fits_float(value) ? value : fallback;
  }

  void add_colors(const GltfValues* colors, size_t first) {
    if (colors == nullptr && mesh_.colors.empty()) return;
    mesh_.colors.resize(mesh_.positions.size(), Rgbf(1));
    mesh_.alphas.resize(mesh_.positions.size(), 1);
    for (size_t i = first; colors != nullptr && i < mesh_.positions.size(); ++i) {
      const Vec4<double> color = colors->at(i - first, Vec4<double>(1));
      mesh_.colors[i] = {finite_or(color.x, 1), finite_or(color.y, 1), finite_or(color.z, 1)};
      mesh_.alphas[i] = static_cast<float>(finite_or(color.w, 1));
    }
  }

  bool add_uvs(const Arrays& arrays, int first_set) {
    bool has_any = false;
    for (int set = 0; set <= std::ssize(mesh_.more_uvs); ++set) {
      std::vector<Vec2f>& uvs = set == 0 ? mesh_.uvs : mesh_.more_uvs[set - 1];
      const GltfValues* given =
          find_array(arrays, fmt::format("TEXCOORD_{}", traded(set, first_set)));
      has_any = has_any || given != nullptr;
      for (size_t i = 0; uvs.size() < mesh_.positions.size(); ++i) {
        const Vec2d uv = given != nullptr ? given->at(i) : Vec4<double>(0);
        uvs.emplace_back(finite_or(uv.x, 0), 1 - finite_or(uv.y, 0));
      }
    }
    return has_any;
  }

  GltfFile file_;
  GltfNodes nodes_;
  MeshSource mesh_;
  std::vector<Stroke> strokes_;
  std::map<uint32_t, uint32_t> unlit_copies_;
  std::map<size_t, std::vector<glm::dmat4>> joints_;  ///< Of each skin
  std::vector<int> first_uv_sets_;  ///< For each material, the file's set that becomes set 0
};

}  // namespace

MeshSource read_gltf(const AssetFile& file, std::string_view bytes) {
  try {
    return GltfReader(file, bytes).read();
  } catch (const InputError& error) {
    throw InputError("{}: {}", file.path.string(), error.what());
  } catch (const Json::exception& error) {
    const std::string_view reason = error.what();
    throw InputError("{} is not valid glTF: {}", file.path.string(),
                     reason.substr(reason.find(']') + 2, 200));
  }
}

}  // namespace shadekiln
