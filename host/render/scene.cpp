#include "host/render/scene.h"

#include <glm/matrix.hpp>

#include "host/render/material_builder.h"

namespace shadekiln {
namespace {

glm::dmat4x3 stored_to_world(const ObjectSpec& spec, const MeshExtent& extent) {
  double scale = extent.scale;
  Vec3d origin = extent.origin;
  if (spec.normalize) {
    scale /= extent.radius;
    origin = (origin - (extent.low + extent.high) / 2.0) / extent.radius;
  }
  const glm::dmat4x3& m = spec.transform;
  return {m[0] * scale, m[1] * scale, m[2] * scale, m * Vec4<double>(origin, 1)};
}

SceneObject load_object(const ObjectSpec& spec, AssetCache& assets, Scene& scene) {
  SceneObject object{};
  object.mesh = assets.mesh(spec);
  object.to_world = stored_to_world(spec, object.mesh->extent);
  object.to_object = inverse(glm::dmat3(object.to_world));
  object.mirrored = determinant(glm::dmat3(object.to_world)) < 0;
  object.id = spec.id;
  for (const MaterialSpec& own : object.mesh->materials) {
    const SceneMaterial& built = object.materials.emplace_back(
        build_material(spec, own, *object.mesh, assets, scene.images));
    scene.detailed = scene.detailed || built.material.varies() || built.material.uses_tangent;
  }
  return object;
}

}  // namespace

Scene load_scene(Variant variant, AssetCache& assets) {
  Scene scene{std::move(variant), {}, {}};
  uint64_t triangles = 0;
  for (const ObjectSpec& spec : scene.variant.scene.objects) {
    try {
      scene.objects.push_back(load_object(spec, assets, scene));
    } catch (const InputError& error) {
      if (spec.is_swept_asset) throw BadAsset(spec.mesh.path, error);
      throw;
    }
    scene.objects.back().first_triangle = static_cast<uint32_t>(triangles);
    triangles += scene.objects.back().mesh->view.triangle_count;
    if (triangles > UINT32_MAX)
      throw InputError("the scene has more than {} triangles", UINT32_MAX);
  }
  return scene;
}

}  // namespace shadekiln
