#include "host/scene/choose_integrator.h"

namespace shadekiln {

namespace {

/// Waves hold a ray for each light of each sample, and plain shading a copy for each object.
constexpr size_t kFewLights = 16;

template <class Test>
bool any_material(const Scene& scene, const Test& test) {
  return std::ranges::any_of(scene.objects, [&](const SceneObject& object) {
    return std::ranges::any_of(object.materials, test, &SceneMaterial::material);
  });
}

/// The limits keep products of lengths in the mesh's space within f32.
bool is_evenly_scaled(const SceneObject& object) {
  const glm::dmat3 products = transpose(object.to_object) * object.to_object;
  const glm::dmat3 error = products / products[0][0] - glm::dmat3(1);
  return products[0][0] > 1e-16 && products[0][0] < 1e16 &&
         length(error[0]) + length(error[1]) + length(error[2]) < 1e-9;
}

}  // namespace

Shading choose_integrator(const Scene& scene) {
  const RenderSpec& render = scene.variant.scene.render;
  if (render.bounces > 0 || any_material(scene, &Material::catches_shadows)) return Shading::kPaths;
  const auto needs_rays = [](const SceneLight& light) {
    return light.spec.is_soft() || light.spec.type == LightType::kSpot;
  };
  if (render.shadows || std::ranges::any_of(scene.lights, needs_rays) ||
      any_material(scene, &Material::transmits))
    return scene.lights.size() <= kFewLights ? Shading::kWaves : Shading::kPaths;
  const bool plain = render.samples == 1 && scene.lights.size() <= kFewLights &&
                     render.precision == Precision::kF32 &&
                     std::ranges::all_of(scene.objects, is_evenly_scaled) &&
                     !any_material(scene, [](const Material& material) {
                       return material.varies() || material.uses_tangent;
                     });
  return plain ? Shading::kPlain : Shading::kDirect;
}

}  // namespace shadekiln
