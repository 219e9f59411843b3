#include "host/scene/scene.h"

#include <glm/matrix.hpp>

#include <algorithm>

#include "host/scene/asset_extras.h"
#include "host/scene/choose_integrator.h"
#include "host/scene/material_builder.h"
#include "host/scene/scene_interiors.h"
#include "host/scene/scene_lighting.h"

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

Hull hull_of(Shape shape) {
  if (shape == Shape::kPlane || shape == Shape::kDisc) return Hull::kFlat;
  return shape == Shape::kTorus || shape == Shape::kKnot ? Hull::kAny : Hull::kConvex;
}

SceneObject load_object(const ObjectSpec& spec, AssetCache& assets, Scene& scene) {
  SceneObject object{};
  object.mesh = assets.mesh(spec);
  object.to_world = stored_to_world(spec, object.mesh->extent);
  if (spec.rests_on_floor) {
    double lowest = DBL_MAX;
    const auto points = assets.points(*object.mesh);
    for (const Vec3f& point : *points)
      lowest = min(lowest, (object.to_world * Vec4<double>(point, 1)).y);
    object.to_world[3].y -= lowest;
  }
  object.to_object = inverse(glm::dmat3(object.to_world));
  object.mirrored = determinant(glm::dmat3(object.to_world)) < 0;
  object.id = spec.id;
  if (spec.shape) object.hull = hull_of(*spec.shape);
  for (const MaterialSpec& own : object.mesh->materials) {
    const SceneMaterial& built = object.materials.emplace_back(
        build_material(spec, own, *object.mesh, object.file_scale(),
                       scene.variant.scene.render.shadows, assets, scene.resources));
    object.single_sided = object.materials.front().material.single_sided;
    object.coverage_varies = object.coverage_varies ||
                             built.material.single_sided != object.single_sided ||
                             !built.material.opaque;
    scene.has_single_sided = scene.has_single_sided || built.material.single_sided;
    scene.has_cutouts = scene.has_cutouts || !built.material.opaque;
    scene.has_blending =
        scene.has_blending || (!built.material.opaque && built.material.alpha_cutoff < 0);
  }
  add_interior(spec, object, assets, scene);
  return object;
}

/// Every bad file is found in one pass, since a scene is read again after each.
void load_objects(Scene& scene, AssetCache& assets) {
  std::vector<BadInput> bad;
  for (const ObjectSpec& spec : scene.variant.scene.objects) {
    try {
      scene.objects.push_back(load_object(spec, assets, scene));
    } catch (const BadInputs& textures) {
      bad.insert(bad.end(), textures.inputs().begin(), textures.inputs().end());
    } catch (const InputError& error) {
      if (!spec.mesh.varies) throw;
      assets.check_shared_textures(spec);
      assets.keep_fingerprint(spec);
      bad.push_back({spec.mesh, error.what()});
    }
  }
  if (!bad.empty())
    throw BadInputs(std::move(bad), std::make_shared<const Scene>(std::move(scene)));
}

void add_fingerprints(Scene& scene, AssetCache& assets) {
  const auto is_wanted = [](const FileReference& file) {
    return file.varies && !file.is_in_memory();
  };
  for (size_t i = 0; i < scene.objects.size(); ++i) {
    const FileReference& file = scene.variant.scene.objects[i].mesh;
    if (is_wanted(file)) scene.inputs[file.name] = scene.objects[i].mesh->fingerprint;
  }
  const auto add = [&](const FileReference& file) {
    if (is_wanted(file) && !scene.inputs.contains(file.name))
      scene.inputs[file.name] = assets.fingerprint(file);
  };
  scene.variant.scene.for_each_file(add);
  std::ranges::for_each(scene.variant.passed_over, add);
}

void recenter(Scene& scene) {
  Vec3d low(DBL_MAX);
  Vec3d high(-DBL_MAX);
  for (const SceneObject& object : scene.objects) {
    low = glm::min(low, object.world_bounds().first);
    high = glm::max(high, object.world_bounds().second);
  }
  if (scene.objects.empty() || length(low + high) < 16 * length(high - low)) return;
  scene.origin = (low + high) / 2.0;
  for (SceneObject& object : scene.objects) object.to_world[3] -= scene.origin;
}

}  // namespace

std::pair<Vec3d, Vec3d> SceneObject::world_bounds() const {
  const MeshExtent& extent = mesh->extent;
  const Vec3d center =
      to_world * Vec4<double>(((extent.low + extent.high) / 2.0 - extent.origin) / extent.scale, 1);
  const Vec3d half = (extent.high - extent.low) / (2 * extent.scale);
  const Vec3d reach = glm::abs(to_world[0]) * half.x + glm::abs(to_world[1]) * half.y +
                      glm::abs(to_world[2]) * half.z;
  return {center - reach, center + reach};
}

Scene load_scene(Variant variant, AssetCache& assets) {
  Scene scene{std::move(variant)};
  load_objects(scene, assets);
  uint64_t triangles = 0;
  for (SceneObject& object : scene.objects) {
    object.first_triangle = static_cast<uint32_t>(triangles);
    triangles += object.mesh->view.triangle_count;
    if (triangles > UINT32_MAX)
      throw InputError("the scene has more than {} triangles", UINT32_MAX);
  }
  scene.triangle_count = static_cast<uint32_t>(triangles);
  add_asset_cameras_and_lights(scene);
  recenter(scene);
  add_lights(scene, assets);
  count_maps(scene);
  scene.integrator = choose_integrator(scene);
  scene.is_simple = scene.integrator >= Integrator::kWavefront && is_simple(scene);
  if (scene.integrator >= Integrator::kWavefront ||
      scene.variant.scene.render.method == Method::kTrace || scene.has_interiors ||
      scene.variant.wants(Output::kShadow))
    add_bvh(scene, assets);
  add_fingerprints(scene, assets);
  return scene;
}

}  // namespace shadekiln
