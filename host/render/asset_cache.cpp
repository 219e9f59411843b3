#include "host/render/asset_cache.h"

#include <fmt/ranges.h>

#include <bit>

#include "host/assets/image.h"
#include "host/assets/light_tables.h"
#include "host/assets/solid.h"
#include "host/assets/tables.h"
#include "host/assets/uv_atlas.h"
#include "kernels/light/find_glow.h"
#include "kernels/shade/mip_levels.h"

namespace shadekiln {

namespace {

AssetRequest request_for(const ObjectSpec& object) {
  return {{object.mesh.path, object.asset_root}, object.normals, object.unwanted_textures};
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
    const auto buffer = std::make_shared<Buffer<char>>(device, bytes, Memory::kHost);
    return std::shared_ptr<char[]>(buffer, buffer->data());
  };
}

}  // namespace

/// Owns the device memory behind one asset's views.
class AssetCache::Storage {
 public:
  Storage(Device& device, Queue& queue) : device_(device), queue_(queue) {}

  std::byte* allocate(size_t size) {
    bytes_ += size;
    return buffers_.emplace_back(device_, size).data();
  }

  /// Null if there are no values.
  template <class T>
  const T* upload(const std::vector<T>& values) {
    if (values.empty()) return nullptr;
    std::byte* data = allocate(values.size() * sizeof(T));
    queue_.copy(data, values.data(), values.size() * sizeof(T));
    return reinterpret_cast<const T*>(data);
  }

  Table upload(TableImage image) {
    image.table.texels = upload(image.texels);
    return image.table;
  }

  [[nodiscard]] size_t bytes() const { return bytes_; }

 private:
  Device& device_;
  Queue& queue_;
  std::vector<Buffer<std::byte>> buffers_;
  size_t bytes_ = 0;
};

AssetCache::AssetCache(Device& device, Warn warn, AssetLimits limits, const std::atomic<bool>* stop,
                       Profile* profile)
    : device_(device),
      queue_(device.make_queue()),
      warn_(std::move(warn)),
      loader_(limits, memory_for_uploads(device), profile),
      stop_(stop),
      profile_(profile) {}

template <class Asset, class Load>
std::shared_ptr<const Asset> AssetCache::find_or_load(const std::string& key, const Load& load) {
  if (const auto found = by_key_.find(key); found != by_key_.end()) {
    entries_.splice(entries_.begin(), entries_, found->second);
    return std::static_pointer_cast<const Asset>(entries_.front().asset);
  }
  const auto stored =
      std::make_shared<std::pair<Storage, Asset>>(Storage(device_, *queue_), Asset{});
  const Profile::Scope scope(profile_, Stage::kUpload);
  finish_with(*queue_, [&] { stored->second = load(stored->first); });

  // Each entry also counts for the driver's and our own bookkeeping, so that tiny ones stay few.
  const size_t bytes = stored->first.bytes() + (size_t{1} << 20U);
  std::shared_ptr<const Asset> asset(stored, &stored->second);
  entries_.push_front({key, asset, bytes});
  by_key_[key] = entries_.begin();
  bytes_held_ += bytes;
  bytes_loaded_ += bytes;
  evict();
  return asset;
}

void AssetCache::evict() {
  for (auto entry = entries_.end(); bytes_held_ > budget_ && entry != entries_.begin();) {
    if ((--entry)->asset.use_count() > 1) continue;
    bytes_held_ -= entry->bytes;
    by_key_.erase(entry->key);
    entry = entries_.erase(entry);
  }
}

void AssetCache::stop_keeping() {
  budget_ = 0;
  evict();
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
        return uploaded;
      } catch (const InputError& error) {
        refusals_[key] = error.what();
        throw;
      }
    });
  });
}

std::shared_ptr<const std::vector<Vec3f>> AssetCache::points(const DeviceMesh& mesh) {
  return find_or_load<std::vector<Vec3f>>(fmt::format("points {}", mesh.serial),
                                          [&](Storage& /*storage*/) {
                                            std::vector<Vec3f> points;
                                            for (const Vertex& vertex : download(mesh).first)
                                              points.push_back(vertex.position);
                                            return points;
                                          });
}

std::shared_ptr<const TextureView> AssetCache::texture(const FileReference& file, bool srgb) {
  return find_or_load<TextureView>(
      fmt::format("texture {} {}", srgb, file.path.string()), [&](Storage& storage) {
        const Image image = image_of(file);
        return upload({image.size, image.type, srgb, image.bytes, {}}, storage);
      });
}

std::shared_ptr<const Table> AssetCache::table(const TextureSpec& image) {
  const std::string key =
      fmt::format("table {} {} {} {} {} {}", image.flip_v, image.srgb.value_or(false), image.tint.x,
                  image.tint.y, image.tint.z, image.file.path.string());
  return find_or_load<Table>(key,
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

std::pair<std::vector<Vertex>, std::vector<Triangle>> AssetCache::download(const DeviceMesh& mesh) {
  std::vector<Vertex> vertices(mesh.view.vertex_count);
  std::vector<Triangle> triangles(mesh.view.triangle_count);
  queue_->copy(vertices.data(), mesh.view.vertices, vertices.size() * sizeof(Vertex));
  queue_->copy(triangles.data(), mesh.view.triangles, triangles.size() * sizeof(Triangle));
  queue_->wait();
  return {std::move(vertices), std::move(triangles)};
}

MeshBvh AssetCache::build_bvh(const MeshView& mesh, Storage& storage) {
  const size_t count = mesh.triangle_count;
  auto* nodes =
      reinterpret_cast<BvhNode*>(storage.allocate(count * (sizeof(BvhNode) + sizeof(BvhTriangle))));
  return BvhBuilder(device_, *queue_)
      .build(mesh, reinterpret_cast<BvhTriangle*>(nodes + count), nodes);
}

MeshBvh AssetCache::build_bvh(const std::vector<Vertex>& vertices,
                              const std::vector<Triangle>& triangles, Storage& storage) {
  Storage scratch(device_, *queue_);
  MeshBvh tree{};
  finish_with(*queue_, [&] {
    MeshView view{};
    view.vertices = scratch.upload(vertices);
    view.triangles = scratch.upload(triangles);
    view.triangle_count = static_cast<uint32_t>(triangles.size());
    tree = build_bvh(view, storage);
  });
  return tree;
}

std::shared_ptr<const MeshBvh> AssetCache::bvh(const DeviceMesh& mesh) {
  return find_or_load<MeshBvh>(fmt::format("bvh {}", mesh.serial),
                               [&](Storage& storage) { return build_bvh(mesh.view, storage); });
}

std::shared_ptr<const MeshBvh> AssetCache::solid(const DeviceMesh& mesh) {
  return find_or_load<MeshBvh>(fmt::format("solid {}", mesh.serial), [&](Storage& storage) {
    const Solid solid = std::apply(make_solid, download(mesh));
    return build_bvh(solid.vertices, solid.triangles, storage);
  });
}

std::shared_ptr<const DepthMesh> AssetCache::depth_mesh(const DeviceMesh& mesh) {
  return find_or_load<DepthMesh>(fmt::format("grown {}", mesh.serial), [&](Storage& storage) {
    const double texel = 2 * mesh.extent.radius / mesh.extent.scale / DepthMap::kSide;
    const GrownSolid solid =
        grow(std::apply(make_solid, download(mesh)), static_cast<float>(texel));
    MeshView view{};
    view.clusters = storage.upload(solid.clusters.clusters);
    view.cluster_positions = storage.upload(solid.clusters.positions);
    view.cluster_triangles = storage.upload(solid.clusters.triangles);
    view.cluster_count = static_cast<uint32_t>(solid.clusters.clusters.size());
    return DepthMesh{view, storage.upload(solid.grown), storage.upload(solid.original)};
  });
}

std::shared_ptr<const AtlasView> AssetCache::atlas(const DeviceMesh& mesh, int side) {
  return find_or_load<AtlasView>(fmt::format("atlas {} {}", mesh.serial, side),
                                 [&](Storage& storage) {
                                   const auto [vertices, triangles] = download(mesh);
                                   UvAtlas atlas = make_atlas(vertices, triangles, side);
                                   atlas.view.triangles = storage.upload(atlas.triangles);
                                   atlas.view.faces = storage.upload(atlas.faces);
                                   return atlas.view;
                                 });
}

std::vector<uint8_t> AssetCache::flag_glow(const MeshView& mesh, const TextureBinding& emission) {
  const Buffer<uint8_t> scratch(device_, glow_scratch_bytes(emission.texture));
  const Buffer<uint8_t> flags(device_, mesh.triangle_count);
  queue_->clear(scratch.data(), scratch.bytes());
  find_glow(queue_->executor(), mesh, emission, scratch.data(), flags.data());
  return flags.download(*queue_);
}

std::shared_ptr<const GlowingPart> AssetCache::glowing_part(const DeviceMesh& mesh,
                                                            uint32_t material,
                                                            const TextureBinding* own_emission,
                                                            bool with_bvh) {
  const std::string key =
      fmt::format("glow {} {} {} {}", mesh.serial, material, own_emission != nullptr, with_bvh);
  return find_or_load<GlowingPart>(key, [&](Storage& storage) {
    const auto [vertices, triangles] = download(mesh);
    const AreaImage image =
        tabulate_area(vertices, triangles, material,
                      own_emission != nullptr ? flag_glow(mesh.view, *own_emission)
                                              : std::vector<uint8_t>(triangles.size(), 1));
    MeshBvh tree{};
    if (with_bvh && image.area > 0) {
      std::vector<Triangle> glowing;
      for (const uint32_t index : image.triangles) glowing.push_back(triangles[index]);
      tree = build_bvh(vertices, glowing, storage);
    }
    return GlowingPart{{storage.upload(image.triangles), storage.upload(image.cdf),
                        static_cast<uint32_t>(image.cdf.size()), static_cast<float>(image.area)},
                       image.boxes,
                       tree};
  });
}

std::shared_ptr<const EnvironmentMap> AssetCache::environment(const FileReference& file) {
  return find_or_load<EnvironmentMap>("environment " + file.path.string(), [&](Storage& storage) {
    const EnvironmentImage map = tabulate_environment(image_of(file));
    if (map.negative_texels > 0)
      warn_(fmt::format("{} has {} negative texels, which count as 0", file.path.string(),
                        map.negative_texels));
    return EnvironmentMap{storage.upload(map.texels), storage.upload(map.row_cdf),
                          storage.upload(map.column_cdfs), map.size};
  });
}

BvhBuilder::Tree AssetCache::top_level(const std::vector<Box>& boxes) {
  // Over a few objects, the same code on the CPU is done before a GPU would have begun.
  constexpr size_t kLeastForDevice = 512;
  if (boxes.size() == 1) return {{}, ~0};
  if (boxes.size() >= kLeastForDevice) return BvhBuilder(device_, *queue_).build(boxes);
  const std::unique_ptr<Device> cpu = open_cpu();
  return BvhBuilder(*cpu, *cpu->make_queue()).build(boxes);
}

}  // namespace shadekiln
