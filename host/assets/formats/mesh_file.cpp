#include "host/assets/formats/mesh_file.h"

#include "host/base/files.h"
#include "host/base/text.h"
#include "host/job/mesh_formats.h"

namespace shadekiln {

MeshSource read_mesh_file(const AssetFile& file) {
  const std::string name = file.path.string();
  if (!is_mesh_file(file.path)) throw InputError("{}", why_not_a_mesh(file.path));
  // Below this size no file can hold more corners than a 32-bit index counts.
  const std::string bytes = read_file(file.path, size_t{1} << 32U);
  if (bytes.empty()) throw InputError("{} is empty", name);
  const std::string extension = lowercase(file.path.extension().string());
  MeshSource source = extension == ".obj"            ? read_obj(file, bytes)
                      : extension == ".ply"          ? read_ply(file, bytes)
                      : extension == ".stl"          ? read_stl(file, bytes)
                      : extension.starts_with(".gl") ? read_gltf(file, bytes)
                                                     : read_with_assimp(file);
  if (source.polygons.empty())
    throw InputError("{} has no faces; it is a point cloud, or is cut short", name);
  return source;
}

Mesh load_mesh(const AssetFile& file, NormalMode normals) {
  MeshSource source = read_mesh_file(file);
  try {
    return build_mesh(std::move(source), normals);
  } catch (const InputError& error) {
    throw InputError("{}: {}", file.path.string(), error.what());
  }
}

Image decode_texture(const TextureSpec& texture, const AssetFile& asset,
                     const std::vector<SourceImage>& images) {
  if (!texture.image) {
    asset.check(texture.file.path);
    return image_of(texture.file);
  }
  const SourceImage& image = images.at(*texture.image);
  return image.decoded ? *image.decoded : decode_image(image.name, image.encoded);
}

}  // namespace shadekiln
