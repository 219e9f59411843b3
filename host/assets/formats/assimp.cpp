// FBX, Collada and OFF, through Assimp.
#include <assimp/DefaultIOSystem.h>
#include <assimp/Importer.hpp>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <deque>

#include "host/assets/formats/mesh_file.h"
#include "kernels/math/srgb.h"

namespace shadekiln {
namespace {

/// Opens only the files that the asset may read.
class ConfinedFiles final : public Assimp::DefaultIOSystem {
 public:
  explicit ConfinedFiles(const AssetFile& asset) : asset_(asset) {}

  Assimp::IOStream* Open(const char* file,
                         const char* mode) override {  // NOLINT(readability-identifier-naming)
    return asset_.path == file || asset_.allows(file) ? DefaultIOSystem::Open(file, mode) : nullptr;
  }

 private:
  const AssetFile& asset_;
};

std::optional<TextureSpec> read_assimp_texture(const aiScene& scene, const aiMaterial& material,
                                               aiTextureType type, const AssetFile& asset) {
  aiString name;
  if (material.GetTexture(type, 0, &name) != aiReturn_SUCCESS) return std::nullopt;
  TextureSpec texture;
  const int embedded = scene.GetEmbeddedTextureAndIndex(name.C_Str()).second;
  if (embedded >= 0) texture.image = embedded;
  else texture.file = {asset.find(asset.path, name.C_Str()), asset.path.string()};
  return texture;
}

MaterialSpec read_assimp_material(const aiScene& scene, const aiMaterial& source,
                                  const AssetFile& asset) {
  MaterialSpec material;
  if (source.GetName() == aiString(AI_DEFAULT_MATERIAL_NAME)) return material;
  const auto read = [&](std::string_view parameter, const char* color_key, aiTextureType type) {
    aiColor3D color;
    if (source.Get(color_key, 0, 0, color) == aiReturn_SUCCESS)
      material[parameter].constant = {saturate(color.r), saturate(color.g), saturate(color.b)};
    if (auto texture = read_assimp_texture(scene, source, type, asset))
      material[parameter].texture = std::move(texture);
  };
  read("albedo", "$clr.diffuse", aiTextureType_DIFFUSE);
  read(kEmission.name, "$clr.emissive", aiTextureType_EMISSIVE);
  read(kNormalMap.name, "", aiTextureType_NORMALS);
  float exponent = 0;
  if (source.Get(AI_MATKEY_SHININESS, exponent) == aiReturn_SUCCESS && exponent > 0)
    material["roughness"].constant = Vec3d(roughness_of_exponent(exponent));
  return material;
}

void add_assimp_mesh(const aiMesh& part, const aiMatrix4x4& to_world, bool any_has_colors,
                     MeshSource& mesh) {
  if (mesh.polygons.size() + part.mNumFaces > kMaxTriangles ||
      mesh.positions.size() + part.mNumVertices > 3 * kMaxTriangles)
    throw InputError("with its instances it has more than {} triangles", kMaxTriangles);
  const aiMatrix3x3 for_normals(aiMatrix4x4(to_world).Inverse().Transpose());
  const auto first = static_cast<uint32_t>(mesh.positions.size());
  const auto checked = [](const aiVector3D& value) {
    const Vec3d v(value.x, value.y, value.z);
    if (!std::isfinite(dot(v, v))) throw InputError("a vertex has a value that is not finite");
    return v;
  };
  for (uint32_t i = 0; i < part.mNumVertices; ++i) {
    mesh.positions.push_back(checked(to_world * part.mVertices[i]));
    mesh.normals.emplace_back(part.HasNormals() ? unit(checked(for_normals * part.mNormals[i]))
                                                : Vec3d(0));
    mesh.uvs.emplace_back(part.HasTextureCoords(0) ? checked(part.mTextureCoords[0][i]) : Vec3d(0));
    const aiColor4D color = part.HasVertexColors(0) ? part.mColors[0][i] : aiColor4D(1);
    if (any_has_colors)
      mesh.colors.push_back(
          srgb_to_linear(Rgbf(saturate(color.r), saturate(color.g), saturate(color.b))));
  }
  for (const aiFace& face : std::span(part.mFaces, part.mNumFaces)) {
    if (face.mNumIndices < 3) continue;
    for (const uint32_t index : std::span(face.mIndices, face.mNumIndices))
      mesh.corners.push_back(
          {first + index, part.HasTextureCoords(0) ? first + index : Corner::kNone, first + index});
    mesh.polygons.push_back({face.mNumIndices, part.mMaterialIndex});
  }
}

/// Assimp's own step for this searches every node once for each material.
void add_placed_meshes(const aiScene& scene, MeshSource& mesh) {
  const bool any_has_colors =
      std::ranges::any_of(std::span(scene.mMeshes, scene.mNumMeshes),
                          [](const aiMesh* part) { return part->HasVertexColors(0); });
  std::deque<std::pair<const aiNode*, aiMatrix4x4>> nodes{{scene.mRootNode, {}}};
  for (; !nodes.empty(); nodes.pop_front()) {
    const aiNode& node = *nodes.front().first;
    const aiMatrix4x4 to_world = nodes.front().second * node.mTransformation;
    for (const uint32_t part : std::span(node.mMeshes, node.mNumMeshes))
      add_assimp_mesh(*scene.mMeshes[part], to_world, any_has_colors, mesh);
    for (const aiNode* child : std::span(node.mChildren, node.mNumChildren))
      nodes.emplace_back(child, to_world);
  }
}

}  // namespace

MeshSource read_with_assimp(const AssetFile& file) {
  Assimp::Importer importer;
  importer.SetIOHandler(new ConfinedFiles(file));  // It takes ownership.
  importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
  const aiScene* scene =
      importer.ReadFile(file.path, aiProcess_ValidateDataStructure | aiProcess_TransformUVCoords);
  if (scene == nullptr)
    throw InputError("cannot read {}: {}", file.path.string(), importer.GetErrorString());

  MeshSource mesh;
  mesh.materials.clear();
  for (const aiMaterial* material : std::span(scene->mMaterials, scene->mNumMaterials))
    mesh.materials.push_back(read_assimp_material(*scene, *material, file));
  // These formats embed whole image files, which Assimp marks with a height of 0.
  for (const aiTexture* texture : std::span(scene->mTextures, scene->mNumTextures)) {
    mesh.images.push_back({fmt::format("image {} of {}", mesh.images.size(), file.path.string()),
                           {reinterpret_cast<const char*>(texture->pcData),
                            texture->mHeight == 0 ? texture->mWidth : 0}});
  }
  try {
    add_placed_meshes(*scene, mesh);
  } catch (const InputError& error) {
    throw InputError("{}: {}", file.path.string(), error.what());
  }
  return mesh;
}

}  // namespace shadekiln
