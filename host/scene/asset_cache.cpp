#include "host/scene/asset_cache.h"

#include <fmt/ranges.h>

#include <bit>

#include "host/image/image.h"
#include "host/scene/asset_storage.h"
#include "host/scene/light_tables.h"
#include "host/scene/tables.h"
#include "kernels/texture/mip_levels.h"

namespace shadekiln {

namespace {

constexpr size_t kKeptBytes = size_t{1} << 30U;

AssetRequest request_for(const ObjectSpec& object) {
  return {{object.mesh.path, object.asset_root},
          object.normals,
          object.unwanted_textures,
          object.was_found_by_pattern};
}

std::string mesh_key(const ObjectSpec& object) {
  const auto normals = static_cast<int>(object.normals);
  if (object.shape) return fmt::format("shape {} {}", object.name(), normals);
  const std::string& root = object.asset_root.native();
  return fmt::format("mesh {} {} {} {}{}", normals, fmt::join(object.unwanted_textures, ","),
                     root.size(), root, object.mesh.path.native());
}

/// Large assets arrive in pinned memory, which a GPU reads without a second copy.
ReplyMemory memory_for_uploads(Device& device) {
  return [&device](size_t bytes) {
    constexpr size_t kWorthPinning = size_t{4} << 20U;
    if (!device.is_gpu() || bytes < kWorthPinning) return heap_memory(bytes);
    try {
      const auto buffer = std::make_shared<Buffer<char>>(device, bytes, Memory::kHost);
      return std::shared_ptr<char[]>(buffer, buffer->data());
    } catch (const OutOfMemory&) {
      return heap_memory(bytes);
    }
  };
}

}  // namespace

AssetCache::AssetCache(Device& device, Warn warn, AssetLimits limits, const std::atomic<bool>* stop,
                       Profile* profile)
    : device_(device),
      queue_(device.make_queue()),
      warn_(std::move(warn)),
      loader_(limits, memory_for_uploads(device), profile),
      stop_(stop),
      profile_(profile),
      budget_(device.is_gpu() ? kKeptBytes : memory_budget(kKeptBytes, 8)) {}

template <class Asset, class Load>
std::shared_ptr<const Asset> AssetCache::find_or_decode(const FileReference& file,
                                                        const std::string& key, const Load& load) {
  return find_or_load<Asset>(key, [&](Storage& storage) {
    if (!file.is_in_memory()) fingerprint(file);
    if (!file.varies) return load(storage);
    try {
      if (!refusals_.contains(key)) return load(storage);
    } catch (const InputError& error) {
      refusals_[key] = error.what();
    }
    throw BadInputs(file, InputError("{}", refusals_[key]));
  });
}

void AssetCache::evict(size_t most_in_use) {
  for (size_t in_use = 0; bytes_held_ > budget_ && in_use < min(most_in_use, entries_.size());) {
    if (entries_.back().asset.use_count() > 1) {
      entries_.splice(entries_.begin(), entries_, std::prev(entries_.end()));
      ++in_use;
    } else {
      bytes_held_ -= entries_.back().bytes;
      by_key_.erase(entries_.back().key);
      entries_.pop_back();
    }
  }
}

void AssetCache::stop_keeping() {
  budget_ = 0;
  evict(entries_.size());
}

std::shared_ptr<const Fingerprint> AssetCache::fingerprint(const FileReference& file) {
  if (file.fingerprint) return file.fingerprint;
  std::shared_ptr<const Fingerprint>& known = fingerprints_[file.path];
  if (!known) known = std::make_shared<const Fingerprint>(Fingerprint{FileState::read(file.path)});
  return known;
}

void AssetCache::keep_fingerprint(const ObjectSpec& object) {
  if (by_key_.contains(mesh_key(object)))
    fingerprints_[object.mesh.path] = mesh(object)->fingerprint;
}

void AssetCache::check_shared_textures(const ObjectSpec& object) {
  for (const auto& [name, value] : object.material.values) {
    if (!value.texture || value.texture->file.varies) continue;
    const FileReference& file = value.texture->file;
    find_or_decode<bool>(file, "readable " + file.path.string(),
                         [&](Storage& /*storage*/) { return image_of(file).size.x > 0; });
  }
}

DeviceMesh AssetCache::upload(const Mesh& mesh, const std::vector<AssetTexture>& textures,
                              Storage& storage) {
  const MeshView view{
      .vertices = storage.upload(mesh.vertices),
      .triangles = storage.upload(mesh.triangles),
      .tangents = storage.upload(mesh.tangents),
      .colors = storage.upload(mesh.colors),
      .more_uvs = storage.upload(mesh.more_uvs),
      .clusters = storage.upload(mesh.clusters.clusters),
      .cluster_positions = storage.upload(mesh.clusters.positions),
      .cluster_triangles = storage.upload(mesh.clusters.triangles),
      .cluster_count = static_cast<uint32_t>(mesh.clusters.clusters.size()),
      .triangle_count = static_cast<uint32_t>(mesh.triangles.size()),
      .vertex_count = static_cast<uint32_t>(mesh.vertices.size()),
      .origin = mesh.extent.origin / mesh.extent.scale,
  };
  DeviceMesh result{view, mesh.extent, mesh.materials, {}, mesh.extras, meshes_loaded_++};
  for (const AssetTexture& texture : textures)
    result.textures.push_back(
        {texture.error.empty() ? upload(texture, storage) : TextureView{}, texture.error});
  for (const std::string& warning : mesh.extras.warnings) warn_(warning);
  return result;
}

TextureView AssetCache::upload(const AssetTexture& texture, Storage& storage) {
  TextureView view{};
  view.size = texture.size;
  view.type = texture.type;
  view.srgb = texture.srgb && texture.type != TexelType::kFloat;
  view.level_count =
      static_cast<int>(std::bit_width(static_cast<uint32_t>(max(view.size.x, view.size.y))));
  uint32_t texels = 0;
  for (int level = 0; level < view.level_count; ++level) {
    view.first_texel[level] = texels;
    texels += view.level_size(level).x * view.level_size(level).y;
  }
  view.texels = storage.allocate(texels * bytes_per_texel(view.type));
  queue_->copy(view.texels, texture.texels.data(), texture.texels.size());
  build_mip_levels(queue_->executor(), view);
  return view;
}

std::shared_ptr<const void> AssetCache::prefetch(const ObjectSpec& object) {
  const std::string key = mesh_key(object);
  if (object.shape || object.mesh.mesh || by_key_.contains(key) || refusals_.contains(key))
    return nullptr;
  return loader_.request(request_for(object));
}

std::shared_ptr<const DeviceMesh> AssetCache::mesh(const ObjectSpec& object) {
  const std::string key = mesh_key(object);
  return find_or_load<DeviceMesh>(key, [&](Storage& storage) {
    if (object.shape)
      return upload(build_mesh(make_shape(*object.shape), object.normals), {}, storage);
    if (object.mesh.mesh) return upload(build_mesh(*object.mesh.mesh, object.normals), {}, storage);
    return object.mesh.read_with([&](const std::filesystem::path& /*file*/) {
      if (refusals_.contains(key)) throw InputError("{}", refusals_[key]);
      try {
        const auto ticket = loader_.request(request_for(object));
        const LoadedAsset& asset = [&]() -> const LoadedAsset& {
          const Profile::Scope scope(profile_, Stage::kAwaitAsset);
          return ticket->get(stop_);
        }();
        DeviceMesh uploaded{};
        finish_with(*queue_, [&] { uploaded = upload(asset.mesh, asset.textures, storage); });
        uploaded.fingerprint = std::make_shared<const Fingerprint>(asset.fingerprint);
        return uploaded;
      } catch (const InputError& error) {
        refusals_[key] = error.what();
        if (const auto* refused = dynamic_cast<const RefusedAsset*>(&error))
          fingerprints_[object.mesh.path] = refused->fingerprint();
        throw;
      }
    });
  });
}

std::shared_ptr<const TextureView> AssetCache::texture(const FileReference& file, bool srgb) {
  return find_or_decode<TextureView>(
      file, fmt::format("texture {} {}", srgb, file.path.string()), [&](Storage& storage) {
        const Image image = image_of(file);
        return upload({image.size, image.type, srgb, image.bytes, {}}, storage);
      });
}

std::shared_ptr<const Table> AssetCache::table(const TextureSpec& image) {
  const std::string key =
      fmt::format("table {} {} {} {} {} {}", image.flip_v, image.srgb.value_or(false), image.tint.x,
                  image.tint.y, image.tint.z, image.file.path.string());
  return find_or_decode<Table>(image.file, key,
                               [&](Storage& storage) { return storage.upload(read_table(image)); });
}

std::shared_ptr<const Table> AssetCache::baked_table(const ModelEntry& model,
                                                     const ModelArguments& arguments) {
  std::string key = fmt::format("baked {}", model.index);
  for (size_t i = 0; i < model.parameters.size(); ++i) {
    const Slot<double>& slot = arguments.slots[i];
    if (is_baked_in(model.parameters[i])) key += fmt::format(" {} {} {}", slot.x, slot.y, slot.z);
  }
  return find_or_load<Table>(
      key, [&](Storage& storage) { return storage.upload(bake_table(model, arguments)); });
}

std::shared_ptr<const EnvironmentMap> AssetCache::environment(const FileReference& file) {
  return find_or_decode<EnvironmentMap>(
      file, "environment " + file.path.string(), [&](Storage& storage) {
        const EnvironmentImage map = tabulate_environment(image_of(file));
        if (map.negative_texels > 0)
          warn_(fmt::format("{} has {} negative texels, which count as 0", file.path.string(),
                            map.negative_texels));
        return EnvironmentMap{storage.upload(map.texels), storage.upload(map.row_cdf),
                              storage.upload(map.column_cdfs), map.size, map.mean_peak};
      });
}

}  // namespace shadekiln
