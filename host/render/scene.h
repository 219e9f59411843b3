// A variant with its assets on the device, ready for any number of cameras.
#pragma once

#include "host/job/job.h"
#include "host/render/asset_cache.h"
#include "kernels/scene/material.h"

namespace shadekiln {

/// A Material whose bindings are still on the host.
struct SceneMaterial {
  Material material;
  std::vector<TextureBinding> bindings;
};

struct SceneObject {
  std::shared_ptr<const DeviceMesh> mesh;
  glm::dmat4x3 to_world;  ///< From the mesh's stored positions.
  glm::dmat3 to_object;   ///< The inverse of its linear part.
  bool mirrored;
  uint32_t id;
  uint32_t first_triangle;
  std::vector<SceneMaterial> materials;

  /// The lowest and the highest corner.
  [[nodiscard]] std::pair<Vec3d, Vec3d> world_bounds() const;
};

struct SceneLight {
  LightSpec spec;
  EnvironmentMap map;
};

struct Scene {
  Variant variant;
  std::vector<SceneObject> objects{};
  std::vector<SceneLight> lights{};
  /// The objects are moved by the opposite of this, so that f32 serves a scene far from the origin.
  Vec3d origin{0};
  std::vector<std::shared_ptr<const void>> resources{};  ///< Keeps what its views point to alive.
  bool detailed = false;     ///< Some material varies or uses its tangent.
  bool needs_paths = false;  ///< The simple shading pass will not do.

  std::vector<Emitter> emitters{};
  std::vector<float> emitter_cdf{};
  /// Empty if no ray is traced.
  std::vector<BvhInstance> bvh_instances{};
  BvhBuilder::Tree top_level{};
};

/// An asset of a sweep could not be used, so its variants are left out.
class BadAsset : public InputError {
 public:
  BadAsset(std::filesystem::path file, const InputError& cause)
      : InputError(cause), file_(std::move(file)) {}
  [[nodiscard]] const std::filesystem::path& file() const { return file_; }

 private:
  std::filesystem::path file_;
};

/// Throws InputError if a texture that the job gives an object cannot be read.
void check_job_textures(const ObjectSpec& object);

/// Throws BadAsset, any other InputError, or OutOfMemory.
Scene load_scene(Variant variant, AssetCache& assets);

}  // namespace shadekiln
