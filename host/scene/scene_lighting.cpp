#include "host/scene/scene_lighting.h"

#include <glm/matrix.hpp>

#include <numeric>

#include "host/scene/light_tables.h"

namespace shadekiln {
namespace {

const TextureBinding* emission_texture(const SceneMaterial& material) {
  const int index = material.material.emission_binding;
  return index == kNoSlot ? nullptr : &material.bindings[index];
}

/// A guess at its mean radiance, which decides only how often it is sampled.
double emission_of(const SceneMaterial& material) {
  const TextureBinding* texture = emission_texture(material);
  return texture != nullptr ? mean(texture->gain) / 4
                            : mean(material.material.slots[kEmissionSlot]);
}

/// With far more room than the tracer's rounding needs.
Box in_world(const Box& box, const glm::dmat4x3& to_world) {
  const Vec3d center = to_world * Vec4<double>((Vec3d(box.low) + Vec3d(box.high)) / 2.0, 1);
  const glm::dmat3 stretch(glm::abs(to_world[0]), glm::abs(to_world[1]), glm::abs(to_world[2]));
  const Vec3d half = stretch * (Vec3d(box.high) - Vec3d(box.low)) / 2.0 +
                     16 * kBoxMargin * max_component(stretch * Vec3d(1) + glm::abs(to_world[3]));
  return {center - half, center + half};
}

/// The light that stands for all emitters: their bounding sphere, and their mean intensity.
LightSpec light_of_emitters(const std::vector<Box>& boxes, double power, const Vec3d& origin) {
  const Box bounds =
      std::accumulate(boxes.begin(), boxes.end(), boxes.front(), std::mem_fn(&Box::joined));
  const Vec3d low = bounds.low;
  const Vec3d high = bounds.high;
  return {{.type = LightType::kSurfaces,
           .place = (low + high) / 2.0 + origin,
           .power = Vec3d(min<double>(power / 2, FLT_MAX)),
           .size = distance(low, high) / 2}};
}

void add_emitters(Scene& scene, AssetCache& assets) {
  std::vector<double> powers;
  std::vector<Material*> materials;
  std::vector<Box> boxes;
  // With another soft light, a path's last ray is traced whether or not it meets an emitter.
  const bool culls_rays = !scene.has_soft_light();
  for (uint32_t instance = 0; instance < scene.objects.size(); ++instance) {
    SceneObject& object = scene.objects[instance];
    // A job's texture may be placed anew for every frame, so it is not worth searching.
    const bool is_own =
        scene.variant.scene.objects[instance].material.find(kEmission.name) == nullptr;
    for (uint32_t index = 0; index < object.materials.size(); ++index) {
      const double radiance = emission_of(object.materials[index]);
      if (!(radiance > 0)) continue;
      const auto part = assets.emissive_part(
          *object.mesh, index, is_own ? emission_texture(object.materials[index]) : nullptr,
          culls_rays);
      if (!(part->table.area > 0)) continue;
      scene.resources.push_back(part);
      scene.emitters.push_back({part->table, instance});
      boxes.push_back(in_world(part->bounds, object.to_world));
      if (culls_rays)
        scene.emitter_bvh.instances.push_back({object.to_object, object.to_world[3], part->bvh});
      materials.push_back(&object.materials[index].material);
      powers.push_back(radiance * part->table.area *
                       square(std::cbrt(determinant(glm::dmat3(object.to_world)))));
    }
  }
  const double total = append_cdf(powers, scene.emitter_cdf);
  for (size_t i = 0; i < materials.size(); ++i) {
    materials[i]->emitter_density =
        max(static_cast<float>(powers[i] / total / scene.emitters[i].table.area), FLT_MIN);
  }
  if (boxes.empty()) return;
  scene.lights.push_back({light_of_emitters(boxes, total, scene.origin), {}});
  if (culls_rays) scene.emitter_bvh.nodes = assets.top_level(boxes);
}

}  // namespace

void add_lights(Scene& scene, AssetCache& assets) {
  for (const LightSpec& spec : scene.variant.scene.lights) {
    SceneLight& light = scene.lights.emplace_back(SceneLight{spec, {}});
    scene.lights_follow_camera |= spec.follows_camera;
    if (!spec.map) continue;
    const auto map = assets.environment(*spec.map);
    scene.resources.push_back(map);
    light.map = *map;
  }
  add_emitters(scene, assets);
}

void add_bvh(Scene& scene, AssetCache& assets) {
  std::vector<Box> boxes;
  for (const SceneObject& object : scene.objects) {
    const auto bvh = assets.bvh(*object.mesh);
    scene.resources.push_back(bvh);
    scene.bvh.instances.push_back({object.to_object, object.to_world[3], *bvh});
    const auto [low, high] = object.world_bounds();
    // The tracer's own transform is rounded in proportion to the mesh's origin too.
    const double margin = kBoxMargin * max_magnitude(object.to_world[3]);
    boxes.push_back({low - margin, high + margin});
  }
  if (!boxes.empty()) scene.bvh.nodes = assets.top_level(boxes);
}

}  // namespace shadekiln
