#include "host/scene/choose_integrator.h"

#include "host/scene/light_tree.h"

namespace shadekiln {

namespace {

/// Plain shading holds a copy of each light for each object.
constexpr size_t kFewLights = 16;

/// The limits keep products of lengths in the mesh's space within f32.
bool is_evenly_scaled(const SceneObject& object) {
  const glm::dmat3 products = transpose(object.to_object) * object.to_object;
  const glm::dmat3 error = products / products[0][0] - glm::dmat3(1);
  return products[0][0] > 1e-16 && products[0][0] < 1e16 &&
         length(error[0]) + length(error[1]) + length(error[2]) < 1e-9;
}

bool gains_from_adapting(const Scene& scene) {
  const SceneSpec& spec = scene.variant.scene;
  const bool has_noise = spec.render.bounces > 0 || scene.has_soft_light() ||
                         scene.lights.size() > kMostHardLights ||
                         scene.any_material([](const Material& material) {
                           return material.subsurface != Subsurface::kNone;
                         });
  return has_noise && spec.may_adapt();
}

}  // namespace

Integrator choose_integrator(const Scene& scene) {
  const RenderSpec& render = scene.variant.scene.render;
  const auto is_spot = [](const SceneLight& light) { return light.spec.type == LightType::kSpot; };
  const auto needs_rays = [](const Material& material) {
    return material.transmits || material.needs_interior_stage();
  };
  if (render.bounces > 0 || render.shadows || scene.has_soft_light() ||
      std::ranges::any_of(scene.lights, is_spot) || scene.any_material(needs_rays))
    return gains_from_adapting(scene) ? Integrator::kAdaptive : Integrator::kWavefront;
  const bool plain = render.samples == 1 && scene.lights.size() <= kFewLights &&
                     render.precision == Precision::kF32 &&
                     std::ranges::all_of(scene.objects, is_evenly_scaled) &&
                     !scene.any_material([](const Material& material) {
                       return material.varies() || material.uses_tangent;
                     });
  return plain ? Integrator::kPlain : Integrator::kUnshadowed;
}

bool is_simple(const Scene& scene) {
  return scene.lights.size() <= kMostSoftLights &&
         !scene.any_material([](const Material& material) {
           return material.varies() || !material.opaque || material.uses_tangent;
         });
}

}  // namespace shadekiln
