// An asset with its textures decoded, and its flat form, in which it passes between processes.
#pragma once

#include <memory>
#include <set>

#include "host/assets/mesh.h"

namespace shadekiln {

struct AssetRequest {
  AssetFile file;
  NormalMode normals = NormalMode::kAuto;
  std::vector<std::string> unwanted_textures{};  ///< By parameter. They are not decoded.

  [[nodiscard]] std::string flatten() const;
  static AssetRequest from_flat(std::string_view bytes);
};

struct AssetTexture {
  Vec2i size;
  TexelType type;
  bool srgb;
  std::string_view texels;
  std::string error;  ///< Why it could not be read. That matters only if something uses it.
};

/// Every texture of its materials has an `image`, which is a position in `textures`.
struct LoadedAsset {
  Mesh mesh;
  std::vector<AssetTexture> textures{};
  std::shared_ptr<const void> storage{};  ///< Holds the texels.

  /// Calls `write` with each piece in turn.
  void flatten(const std::function<void(std::string_view)>& write) const;
  /// Its texels point into `bytes`.
  static LoadedAsset from_flat(std::string_view bytes);
};

/// In this process. Throws InputError.
LoadedAsset load_asset(const AssetRequest& request);

/// One of the asset's own, from its file or from among `images`.
Image decode_texture(const TextureSpec& texture, const AssetFile& asset,
                     const std::vector<SourceImage>& images);

}  // namespace shadekiln
