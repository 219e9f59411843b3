// A variant with its assets on the device, ready for any number of cameras.
#pragma once

#include <algorithm>

#include "host/job/job.h"
#include "host/scene/asset_cache.h"
#include "kernels/material/material.h"

namespace shadekiln {

/// A Material whose bindings are still on the host.
struct SceneMaterial {
  Material material;
  std::vector<TextureBinding> bindings;
  const ModelEntry* model;
};

struct Placement {
  glm::dmat4x3 to_world{1};  ///< From the mesh's stored positions.
  glm::dmat3 to_object{1};   ///< The inverse of its linear part.
  bool mirrored = false;
  uint32_t first_triangle = 0;
  bool single_sided = false;  ///< All of its materials are.
};

struct SceneObject : Placement {
  std::shared_ptr<const DeviceMesh> mesh;
  uint32_t id = 0;
  Hull hull = Hull::kAny;
  std::vector<SceneMaterial> materials;
  // Each of these is set only if its material or an output needs it.
  std::shared_ptr<const MeshBvh> solid;
  std::shared_ptr<const DepthMesh> depth_mesh;
  std::shared_ptr<const AtlasView> atlas;
  bool coverage_varies = false;  ///< It has cut-outs, or both kinds of sidedness.

  /// The lowest and the highest corner.
  [[nodiscard]] std::pair<Vec3d, Vec3d> world_bounds() const;
  /// From the coordinates of the mesh's file.
  [[nodiscard]] Vec3d place(const Vec3d& point) const {
    return to_world * Vec4<double>((point - mesh->extent.origin) / mesh->extent.scale, 1);
  }
  [[nodiscard]] double file_scale() const {
    return std::cbrt(std::abs(determinant(glm::dmat3(to_world)))) / mesh->extent.scale;
  }
};

struct SceneLight {
  LightSpec spec;
  EnvironmentMap map;
};

/// The kernels that can shade a scene, from the lightest.
enum class Integrator : uint8_t {
  kPlain,       ///< No rays, one sample and no textures
  kUnshadowed,  ///< No rays
  kWavefront,
  kAdaptive,  ///< The same, with the film of `estimator: fast`
};

/// The upper level of a BVH, on the host.
struct InstanceTree {
  std::vector<BvhInstance> instances{};
  std::vector<BvhNode> nodes{};
};

struct Scene {
  Variant variant;
  std::vector<SceneObject> objects{};
  std::vector<SceneLight> lights{};
  uint32_t triangle_count = 0;
  /// The objects are moved by the opposite of this, so that f32 serves a scene far from the origin.
  Vec3d origin{0};
  std::vector<std::shared_ptr<const void>> resources{};  ///< Keeps what its views point to alive.

  /// Of the swept and drawn files that it was made from, or passed over; by their names.
  Fingerprints inputs{};

  Integrator integrator = Integrator::kPlain;
  bool is_simple = false;               ///< As WaveNeeds means it
  std::vector<Camera> asset_cameras{};  ///< Only if the job asks for one
  bool has_cutouts = false;
  bool has_single_sided = false;
  bool has_blending = false;
  bool has_interiors = false;
  size_t map_bytes =
      0;  ///< At most, of its depth and irradiance maps under one placing of the lights
  bool maps_follow_camera = false;
  bool lights_follow_camera = false;
  std::vector<Emitter> emitters{};
  std::vector<float> emitter_cdf{};
  InstanceTree bvh{};          ///< Empty if no ray is traced
  InstanceTree emitter_bvh{};  ///< Empty unless emitters are the one soft light

  [[nodiscard]] bool has_soft_light() const {
    return std::ranges::any_of(lights, &LightSpec::is_soft, &SceneLight::spec);
  }

  template <class Test>
  [[nodiscard]] bool any_material(const Test& test) const {
    return std::ranges::any_of(objects, [&](const SceneObject& object) {
      return std::ranges::any_of(object.materials, test, &SceneMaterial::material);
    });
  }

  [[nodiscard]] Camera camera(uint64_t view) const {
    const Camera camera = variant.scene.cameras.at(view);
    return camera.of_asset ? asset_cameras.at(*camera.of_asset) : camera;
  }

  [[nodiscard]] Camera recentered(const Camera& camera) const {
    return {camera.lens, camera.axes, camera.position - origin};
  }
};

/// Throws BadInputs, any other InputError, or OutOfMemory.
Scene load_scene(Variant variant, AssetCache& assets);

}  // namespace shadekiln
