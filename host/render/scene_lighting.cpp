#include "host/render/scene_lighting.h"

#include <glm/matrix.hpp>

#include "host/assets/light_tables.h"

namespace shadekiln {
namespace {

/// A guess at its mean radiance, which decides only how often it is sampled.
double emission_of(const SceneMaterial& material) {
  for (const TextureBinding& binding : material.bindings) {
    if (binding.slot == kEmissionSlot) return mean(binding.gain) / 4;
  }
  return mean(material.material.slots[kEmissionSlot]);
}

void add_emitters(Scene& scene, AssetCache& assets) {
  std::vector<double> powers;
  std::vector<Material*> materials;
  for (uint32_t instance = 0; instance < scene.objects.size(); ++instance) {
    SceneObject& object = scene.objects[instance];
    for (uint32_t index = 0; index < object.materials.size(); ++index) {
      const double radiance = emission_of(object.materials[index]);
      const auto table = radiance > 0 ? assets.area_table(*object.mesh, index) : nullptr;
      if (!table || !(table->area > 0)) continue;
      scene.resources.push_back(table);
      scene.emitters.push_back({*table, instance});
      materials.push_back(&object.materials[index].material);
      powers.push_back(radiance * table->area *
                       square(std::cbrt(determinant(glm::dmat3(object.to_world)))));
    }
  }
  const double total = append_cdf(powers, scene.emitter_cdf);
  for (size_t i = 0; i < materials.size(); ++i) {
    materials[i]->emitter_density =
        max(static_cast<float>(powers[i] / total / scene.emitters[i].table.area), FLT_MIN);
  }
  if (!materials.empty()) scene.lights.push_back({{{LightType::kSurfaces}}, {}});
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
