// glTF materials, as `pbr`, `unlit` or `glass`.
#include "host/assets/formats/gltf_file.h"
#include "host/assets/formats/specular_glossiness.h"
#include "host/base/text.h"

namespace shadekiln {
namespace {

class GltfMaterialReader {
 public:
  GltfMaterialReader(GltfFile& file, MeshSource& mesh) : file_(file), mesh_(mesh) {}

  MaterialSpec read(const Json& entry) {
    MaterialSpec material;
    material.multiplies_vertex_colors = true;
    const Json& glossy = extension_of(entry, "KHR_materials_pbrSpecularGlossiness");
    const bool is_glossy = has_extension(entry, "KHR_materials_pbrSpecularGlossiness");
    const Json& pbr = member(entry, "pbrMetallicRoughness");
    const Vec4<double> color =
        glm::clamp(is_glossy ? numbers_or(glossy, "diffuseFactor", Vec4<double>(1))
                             : numbers_or(pbr, "baseColorFactor", Vec4<double>(1)),
                   0.0, 1.0);
    const Json& color_texture =
        is_glossy ? member(glossy, "diffuseTexture") : member(pbr, "baseColorTexture");
    material["albedo"] = value(color, color_texture);

    const std::string alpha_mode = entry.value("alphaMode", "OPAQUE");
    if (alpha_mode != "OPAQUE") material[kOpacity.name] = value(Vec3d(color.w), color_texture, 3);
    if (alpha_mode == "MASK")
      material[kAlphaCutoff.name].constant =
          Vec3d(clamp(entry.value("alphaCutoff", 0.5), 0.0, 2.0));
    material[kDoubleSided.name].constant = Vec3d(entry.value("doubleSided", false) ? 1 : 0);
    if (has_extension(entry, "KHR_materials_unlit")) {
      material.model = &find_model("unlit");
      return material;
    }

    if (is_glossy) {
      read_specular_glossiness(glossy, material);
    } else {
      const Json& packed = member(pbr, "metallicRoughnessTexture");
      material["roughness"] = value(Vec3d(saturate(pbr.value("roughnessFactor", 1.0))), packed, 1);
      material["metallic"] = value(Vec3d(saturate(pbr.value("metallicFactor", 1.0))), packed, 2);
    }
    read_maps(entry, material);
    read_transmission(entry, material);
    return material;
  }

 private:
  ParameterValue value(const Vec3d& factor, const Json& texture_info,
                       std::optional<int> channel = {}) {
    ParameterValue result{factor, texture(texture_info)};
    if (result.texture) {
      result.texture->tint = factor;
      result.texture->channel = channel;
    }
    return result;
  }

  /// Converting makes two images, which materials with the same inputs share.
  void read_specular_glossiness(const Json& glossy, MaterialSpec& material) {
    const auto [known, added] = converted_.try_emplace(to_text(glossy), material);
    if (added) {
      const Vec4<double> factors(Vec3d(numbers_or(glossy, "specularFactor", Vec4<double>(1))),
                                 glossy.value("glossinessFactor", 1.0));
      convert_specular_glossiness(glm::clamp(factors, 0.0, 1.0),
                                  texture(member(glossy, "specularGlossinessTexture")),
                                  file_.file(), known->second, mesh_.images);
    }
    for (const char* name : {"albedo", "roughness", "metallic"})
      material[name] = known->second[name];
  }

  void read_maps(const Json& entry, MaterialSpec& material) {
    const double strength =
        extension_of(entry, "KHR_materials_emissive_strength").value("emissiveStrength", 1.0);
    const Vec3d emission =
        glm::clamp(Vec3d(numbers_or(entry, "emissiveFactor", Vec4<double>(0))) * strength, 0.0,
                   kEmission.high);
    if (emission != Vec3d(0))
      material[kEmission.name] = value(emission, member(entry, "emissiveTexture"));

    const Json& normals = member(entry, "normalTexture");
    material[kNormalMap.name] =
        value({Vec2d(clamp(normals.value("scale", 1.0), -1e3, 1e3)), 1}, normals);

    const Json& occlusion = member(entry, "occlusionTexture");
    const double share = saturate(occlusion.value("strength", 1.0));
    std::optional<TextureSpec> map = value(Vec3d(share), occlusion, 0).texture;
    if (map) map->bias = 1 - share;
    material[kOcclusion.name] = {Vec3d(1), map};
  }

  /// `glass` has no opaque part, so a material is one or the other.
  void read_transmission(const Json& entry, MaterialSpec& material) {
    const Json& transmission = extension_of(entry, "KHR_materials_transmission");
    const double share = transmission.value("transmissionFactor", 0.0);
    const ParameterValue& metallic = material["metallic"];
    const bool is_glass = share >= 0.5 && (metallic.texture || metallic.constant.x < 0.5);
    if (share > 0 && (!is_glass || share < 1 || transmission.contains("transmissionTexture") ||
                      metallic.texture))
      mesh_.extras.ignored.emplace_back("partial transmission");
    if (!is_glass) return;

    material.model = &find_model("glass");
    material["tint"] = material["albedo"];
    material["ior"].constant =
        Vec3d(clamp(extension_of(entry, "KHR_materials_ior").value("ior", 1.5), 1.01, 4.0));
    const Json& volume = extension_of(entry, "KHR_materials_volume");
    const Vec3d color =
        glm::clamp(Vec3d(numbers_or(volume, "attenuationColor", Vec4<double>(1))), 1e-6, 1.0);
    material["absorption"].constant =
        -glm::log(color) / max(volume.value("attenuationDistance", HUGE_VAL), 1e-12);
  }

  std::optional<TextureSpec> texture(const Json& info) {
    if (info.empty()) return std::nullopt;
    const Json& entry = file_.item("textures", info.at("index"));
    const Json& webp = extension_of(entry, "EXT_texture_webp");
    const Json& holder = webp.empty() ? entry : webp;
    if (!holder.contains("source")) return std::nullopt;

    TextureSpec spec;
    find_image(holder["source"], spec);
    if (entry.contains("sampler"))
      spec.sampler = read_sampler(file_.item("samplers", entry["sampler"]));
    const Json& transform = extension_of(info, "KHR_texture_transform");
    const size_t set = whole_number_or(transform, "texCoord", whole_number_or(info, "texCoord", 0));
    if (set >= kMaxUvSets)
      throw InputError("a texture uses UV set {}; the limit is {} sets", set, kMaxUvSets);
    spec.uv_set = static_cast<int>(set);

    // The mesh holds 1 − v, since glTF's v runs down the image.
    const auto bounded = [&](const char* key, double fallback) {
      return glm::clamp(Vec2d(numbers_or(transform, key, Vec4<double>(fallback))), -1e9, 1e9);
    };
    const double angle = transform.value("rotation", 0.0);
    const Vec2d per_u = Vec2d(std::cos(angle), -std::sin(angle)) * bounded("scale", 1).x;
    const Vec2d per_v = Vec2d(std::sin(angle), std::cos(angle)) * bounded("scale", 1).y;
    spec.to_image = {per_u, -per_v, bounded("offset", 0) + per_v};
    return spec;
  }

  static TextureSampler read_sampler(const Json& sampler) {
    const auto edge = [&](const char* key) {
      const size_t code = whole_number_or(sampler, key, 0);
      return code == 33071   ? TextureEdge::kClamp
             : code == 33648 ? TextureEdge::kMirror
                             : TextureEdge::kRepeat;
    };
    return {edge("wrapS"), edge("wrapT"), whole_number_or(sampler, "magFilter", 0) == 9728};
  }

  void find_image(const Json& index, TextureSpec& spec) {
    const Json& image = file_.item("images", index);
    if (image.contains("uri") && !image["uri"].get_ref<const std::string&>().starts_with("data:")) {
      spec.file = {file_.file_at(image["uri"]), file_.file().path.string()};
      return;
    }
    const auto [found, added] = embedded_.try_emplace(whole_number(index), mesh_.images.size());
    spec.image = found->second;
    if (!added) return;
    mesh_.images.push_back({fmt::format("image {} of {}", found->first, file_.file().path.string()),
                            image.contains("uri")
                                ? GltfFile::inline_data(image["uri"]).value_or("")
                                : std::string(file_.buffer_view(image.at("bufferView")))});
  }

  GltfFile& file_;
  MeshSource& mesh_;
  std::map<size_t, uint32_t> embedded_;
  std::map<std::string, MaterialSpec> converted_;
};

}  // namespace

void read_gltf_materials(GltfFile& file, MeshSource& mesh) {
  GltfMaterialReader reader(file, mesh);
  mesh.materials.clear();
  for (const Json& entry : member(file.root(), "materials"))
    mesh.materials.push_back(reader.read(entry));
  mesh.materials.push_back(reader.read(Json::object()));
}

}  // namespace shadekiln
