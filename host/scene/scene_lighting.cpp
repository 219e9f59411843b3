#include "host/scene/scene_lighting.h"

#include <glm/matrix.hpp>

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

/// `parts` has one for each of the scene's emitters.
void enclose_emitters(Scene& scene, const std::vector<std::shared_ptr<const GlowingPart>>& parts,
                      AssetCache& assets) {
  std::vector<Box> boxes;
  std::vector<Box> part_bounds;
  for (size_t i = 0; i < parts.size(); ++i) {
    const SceneObject& object = scene.objects[scene.emitters[i].instance];
    scene.glow_instances.push_back({object.to_object, object.to_world[3], parts[i]->bvh});
    Box bounds = in_world(parts[i]->boxes.front(), object.to_world);
    for (const Box& box : parts[i]->boxes)
      bounds = bounds.joined(boxes.emplace_back(in_world(box, object.to_world)));
    part_bounds.push_back(bounds);
  }
  for (const Box& box : enclose_in_few(std::move(boxes))) scene.glow_boxes.push_back({box});
  scene.glow_top_level = assets.top_level(part_bounds);
}

void add_emitters(Scene& scene, AssetCache& assets) {
  std::vector<double> powers;
  std::vector<Material*> materials;
  std::vector<std::shared_ptr<const GlowingPart>> parts;
  // With bounces or another soft light, a model's ray is traced whether or not it meets an emitter.
  const bool culls_rays =
      scene.variant.scene.render.bounces == 0 &&
      std::ranges::none_of(scene.lights, &LightSpec::is_soft, &SceneLight::spec);
  for (uint32_t instance = 0; instance < scene.objects.size(); ++instance) {
    SceneObject& object = scene.objects[instance];
    // A job's texture may be placed anew for every frame, so it is not worth searching.
    const bool is_own =
        scene.variant.scene.objects[instance].material.find(kEmission.name) == nullptr;
    for (uint32_t index = 0; index < object.materials.size(); ++index) {
      const double radiance = emission_of(object.materials[index]);
      if (!(radiance > 0)) continue;
      const auto part = assets.glowing_part(
          *object.mesh, index, is_own ? emission_texture(object.materials[index]) : nullptr,
          culls_rays);
      if (!(part->table.area > 0)) continue;
      scene.resources.push_back(part);
      scene.emitters.push_back({part->table, instance});
      parts.push_back(part);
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
  if (parts.empty()) return;
  scene.lights.push_back({{{LightType::kSurfaces}}, {}});
  if (culls_rays) enclose_emitters(scene, parts, assets);
}

}  // namespace

void add_lights(Scene& scene, AssetCache& assets) {
  for (const LightSpec& spec : scene.variant.scene.lights) {
    SceneLight& light = scene.lights.emplace_back(SceneLight{spec, {}});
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
    scene.bvh_instances.push_back({object.to_object, object.to_world[3], *bvh});
    const auto [low, high] = object.world_bounds();
    // The tracer's own transform is rounded in proportion to the mesh's origin too.
    const double margin = kBoxMargin * max_magnitude(object.to_world[3]);
    boxes.push_back({low - margin, high + margin});
  }
  if (!boxes.empty()) scene.top_level = assets.top_level(boxes);
}

}  // namespace shadekiln
