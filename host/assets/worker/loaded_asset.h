// An asset with its textures decoded, and its flat form, in which it passes between processes.
#pragma once

#include <memory>
#include <set>

#include "host/assets/formats/mesh_file.h"

namespace shadekiln {

struct AssetRequest {
  AssetFile file;
  NormalMode normals = NormalMode::kAuto;
  std::vector<std::string> unwanted_textures{};  ///< By parameter. They are not decoded.
  bool was_found_by_pattern = false;  ///< It must then be inside its root, as the files it names.
  bool wants_only_fingerprint = false;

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
  Fingerprint fingerprint{};
  std::string refusal{};  ///< Why there is nothing but a fingerprint

  /// Calls `write` with each piece in turn.
  void flatten(const std::function<void(std::string_view)>& write) const;
  /// Its texels point into `bytes`.
  static LoadedAsset from_flat(std::string_view bytes);
};

/// An asset that cannot be used, with the fingerprint of what was read of it.
class RefusedAsset : public InputError {
 public:
  RefusedAsset(const std::string& reason, Fingerprint fingerprint)
      : InputError("{}", reason),
        fingerprint_(std::make_shared<const Fingerprint>(std::move(fingerprint))) {}
  [[nodiscard]] const std::shared_ptr<const Fingerprint>& fingerprint() const {
    return fingerprint_;
  }

 private:
  std::shared_ptr<const Fingerprint> fingerprint_;
};

/// In this process, and without a fingerprint. Throws InputError.
LoadedAsset load_asset(const AssetRequest& request);
/// Whatever goes wrong becomes the result's `refusal`.
LoadedAsset load_with_fingerprint(AssetRequest request);

}  // namespace shadekiln
