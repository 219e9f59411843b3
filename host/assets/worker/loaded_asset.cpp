#include "host/assets/worker/loaded_asset.h"

#include <tbb/parallel_for.h>

namespace shadekiln {

LoadedAsset load_asset(const AssetRequest& request) {
  LoadedAsset asset{load_mesh(request.file, request.normals)};
  std::vector<TextureSpec> sources;
  std::map<std::tuple<std::optional<uint32_t>, std::filesystem::path, bool>, uint32_t> positions;
  for (MaterialSpec& material : asset.mesh.materials) {
    for (auto& [name, value] : material.values) {
      if (std::ranges::count(request.unwanted_textures, name) > 0) value.texture.reset();
      if (!value.texture) continue;
      TextureSpec& texture = *value.texture;
      // Alpha is linear either way, so opacity shares the colour's copy.
      const bool srgb =
          name == kAlbedo.name || name == kEmission.name || name == "tint" || name == kOpacity.name;
      const auto [found, added] =
          positions.try_emplace({texture.image, texture.file.path, srgb}, sources.size());
      if (added) {
        sources.push_back(texture);
        asset.textures.push_back({Vec2i(0), {}, srgb, {}, {}});
      }
      texture.image = found->second;
    }
  }

  const auto images = std::make_shared<std::vector<Image>>(sources.size());
  tbb::parallel_for(size_t{0}, sources.size(), [&](size_t i) {
    AssetTexture& texture = asset.textures[i];
    try {
      const Image& image = (*images)[i] =
          decode_texture(sources[i], request.file, asset.mesh.images);
      texture = {image.size, image.type, texture.srgb, image.bytes, {}};
    } catch (const InputError& error) {
      texture.error = error.what();
    }
  });
  asset.mesh.images.clear();
  asset.storage = images;
  return asset;
}

LoadedAsset load_with_fingerprint(AssetRequest request) {
  Lookups lookups;
  request.file.lookups = &lookups;
  FileState state;
  LoadedAsset asset{};
  try {
    if (request.was_found_by_pattern && FileState::stamp(request.file.path).exists())
      request.file.check(request.file.path);
    state = FileState::read(request.file.path);
    if (request.wants_only_fingerprint) read_mesh_file(request.file);
    else asset = load_asset(request);
  } catch (const InputError& error) {
    asset.refusal = error.what();
  } catch (const std::exception& error) {
    asset.refusal = fmt::format("cannot load {}: {}", request.file.path.string(), error.what());
  }
  asset.fingerprint = {state, request.file.named_files()};
  return asset;
}

}  // namespace shadekiln
