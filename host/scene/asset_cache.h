// Meshes, textures and tables in device memory, loaded once and shared by every scene that uses
// them.
#pragma once

#include <functional>
#include <list>
#include <unordered_map>

#include "host/assets/mesh/mesh.h"
#include "host/assets/worker/asset_loader.h"
#include "host/base/messages.h"
#include "host/device/buffer.h"
#include "host/job/scene_spec.h"
#include "host/scene/bad_inputs.h"
#include "host/scene/bvh_builder.h"
#include "kernels/material/material.h"
#include "kernels/scene/light.h"
#include "kernels/subsurface/passes.h"
#include "kernels/texture/texture_view.h"

namespace shadekiln {

struct DeviceTexture {
  TextureView view;
  std::string error;  ///< Why there is no view
};

struct DeviceMesh {
  MeshView view;
  MeshExtent extent;
  std::vector<MaterialSpec> materials;
  std::vector<DeviceTexture> textures;
  AssetExtras extras;
  uint64_t serial;  ///< Differs for every mesh that the cache ever loads.
  std::shared_ptr<const Fingerprint> fingerprint{};  ///< If it is from a file
};

/// The triangles of one material that may emit light.
struct EmissivePart {
  AreaTable table;
  Box bounds;   ///< In the mesh's space
  MeshBvh bvh;  ///< If it was asked for, and there is any area
};

/// An asset lives while a pointer to it does. The cache also keeps the most recently used ones, up
/// to a fixed budget. Loading throws OutOfMemory or InputError, which for a swept or drawn image is
/// BadInputs. Not for several threads at once.
class AssetCache {
 public:
  /// Once `stop` is set, waiting for an asset throws Stopped.
  AssetCache(Device& device, Warn warn, AssetLimits limits = {},
             const std::atomic<bool>* stop = nullptr, Profile* profile = nullptr);

  std::shared_ptr<const DeviceMesh> mesh(const ObjectSpec& object);
  /// Starts to load an object's file, if it needs that. The work is kept while the result is held.
  std::shared_ptr<const void> prefetch(const ObjectSpec& object);
  [[nodiscard]] bool can_prefetch() { return loader_.wants_more(); }
  /// Of an image or a mesh that could not be used, as it was when it was first read.
  std::shared_ptr<const Fingerprint> fingerprint(const FileReference& file);
  /// Keeps that fingerprint, for a mesh that loaded and then could not be used.
  void keep_fingerprint(const ObjectSpec& object);
  /// Throws InputError if a texture that the job gives an object in every scene cannot be read.
  void check_shared_textures(const ObjectSpec& object);
  /// The mesh's stored positions, on the host.
  std::shared_ptr<const std::vector<Vec3f>> points(const DeviceMesh& mesh);
  /// `srgb` applies to 8-bit and 16-bit files; float files are always linear.
  std::shared_ptr<const TextureView> texture(const FileReference& file, bool srgb);
  std::shared_ptr<const Table> table(const TextureSpec& image);
  std::shared_ptr<const Table> baked_table(const ModelEntry& model,
                                           const ModelArguments& arguments);

  std::shared_ptr<const MeshBvh> bvh(const DeviceMesh& mesh);
  /// `own_emission` is the texture that the mesh's file gives the material, or null for all of its
  /// triangles.
  std::shared_ptr<const EmissivePart> emissive_part(const DeviceMesh& mesh, uint32_t material,
                                                    const TextureBinding* own_emission,
                                                    bool with_bvh);
  std::shared_ptr<const EnvironmentMap> environment(const FileReference& file);
  /// The tree of the mesh as a solid.
  std::shared_ptr<const MeshBvh> solid(const DeviceMesh& mesh);
  std::shared_ptr<const DepthMesh> depth_mesh(const DeviceMesh& mesh);
  std::shared_ptr<const AtlasView> atlas(const DeviceMesh& mesh, int side);
  /// The tree over a scene's objects. It is not cached.
  std::vector<BvhNode> top_level(const std::vector<Box>& boxes);

  /// The device memory of everything that has been loaded so far, evicted or not.
  [[nodiscard]] size_t bytes_loaded() const { return bytes_loaded_; }
  /// From now on, keeps nothing that is not in use.
  void stop_keeping();

 private:
  struct Entry {
    std::string key;
    std::shared_ptr<const void> asset;
    size_t bytes;
  };
  class Storage;
  struct MeshByMaterial {
    std::optional<uint64_t> serial;
    std::vector<Vertex> vertices;
    std::vector<Triangle> triangles;
    std::vector<std::vector<uint32_t>> triangles_of;  ///< Each material's
  };

  template <class Asset, class Load>
  std::shared_ptr<const Asset> find_or_load(const std::string& key, const Load& load);
  /// The same for what is made from an image file.
  template <class Asset, class Load>
  std::shared_ptr<const Asset> find_or_decode(const FileReference& file, const std::string& key,
                                              const Load& load);
  /// Passes over at most `most_in_use` assets that cannot go.
  void evict(size_t most_in_use);
  /// Few meshes are needed on the host again, so it keeps no copy of any.
  std::pair<std::vector<Vertex>, std::vector<Triangle>> download(const DeviceMesh& mesh);
  DeviceMesh upload(const Mesh& mesh, const std::vector<AssetTexture>& textures, Storage& storage);
  TextureView upload(const AssetTexture& texture, Storage& storage);
  const MeshByMaterial& by_material(const DeviceMesh& mesh);
  /// Those of the triangles that the texture does not leave black.
  std::vector<uint32_t> emissive_among(const DeviceMesh& mesh,
                                       const std::vector<uint32_t>& triangles,
                                       const TextureBinding& emission);
  /// The mesh with only those of its triangles, which `storage` holds.
  MeshView with_triangles(const DeviceMesh& mesh, const std::vector<uint32_t>& triangles,
                          Storage& storage);
  MeshBvh build_bvh(const MeshView& mesh, Storage& storage);
  MeshBvh build_bvh(const std::vector<Vertex>& vertices, const std::vector<Triangle>& triangles,
                    Storage& storage);

  Device& device_;
  std::unique_ptr<Queue> queue_;
  Warn warn_;
  AssetLoader loader_;
  const std::atomic<bool>* stop_;
  Profile* profile_;
  std::unordered_map<std::string, std::string> refusals_;  ///< So that no bad file is tried twice
  std::unordered_map<std::string, std::shared_ptr<const Fingerprint>> fingerprints_;  ///< By path
  MeshByMaterial last_by_material_;  ///< So that a mesh is not searched once for each material
  uint64_t meshes_loaded_ = 0;
  std::list<Entry> entries_;  ///< The most recently used comes first.
  std::unordered_map<std::string, std::list<Entry>::iterator> by_key_;
  size_t budget_;
  size_t bytes_held_ = 0;
  size_t bytes_loaded_ = 0;
};

}  // namespace shadekiln
