// The readers of mesh files.
#pragma once

#include "host/assets/formats/asset_file.h"
#include "host/assets/mesh/mesh.h"
#include "host/models/catalog.h"

namespace shadekiln {

// Each throws InputError, naming the file and the line or byte.
MeshSource read_mesh_file(const AssetFile& file);
MeshSource read_obj(const AssetFile& file, std::string_view bytes);
MeshSource read_ply(const AssetFile& file, std::string_view bytes);
MeshSource read_stl(const AssetFile& file, std::string_view bytes);
MeshSource read_gltf(const AssetFile& file, std::string_view bytes);
/// FBX, Collada and OFF.
MeshSource read_with_assimp(const AssetFile& file);

/// Throws InputError.
Mesh load_mesh(const AssetFile& file, NormalMode normals);

/// One of the asset's own, from its file or from among `images`.
Image decode_texture(const TextureSpec& texture, const AssetFile& asset,
                     const std::vector<SourceImage>& images);

}  // namespace shadekiln
