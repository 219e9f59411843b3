#include "host/scene/scene_interiors.h"

#include "kernels/models/texture_diffusion.h"
#include "kernels/models/translucent.h"

namespace shadekiln {

void add_interior(const ObjectSpec& spec, SceneObject& object, AssetCache& assets, Scene& scene) {
  // Only a job names a subsurface model, so all of an object's materials agree on it.
  const Material& material = object.materials.front().material;

  const DeviceMesh& mesh = *object.mesh;

  if (material.subsurface == Subsurface::kDiffusion) {
    const auto side =
        static_cast<int>(read_parameters<TextureDiffusion, float>(material.slots, {}).map_size);
    try {
      object.atlas = assets.atlas(mesh, side);
    } catch (const InputError& error) {
      throw InputError(
          "texture_diffusion cannot shade {}: {}; random_walk and translucent need no UVs",
          spec.name(), error.what());
    }
  }
  if (material.subsurface == Subsurface::kAbsorption &&
      read_parameters<Translucent, float>(material.slots, {}).uses_depth_map) {
    object.depth_mesh = assets.depth_mesh(mesh);
  }
  if (scene.variant.wants(Output::kThickness) ||
      (material.subsurface != Subsurface::kNone && !object.atlas))
    object.solid = assets.solid(mesh);

  scene.has_interiors = scene.has_interiors || object.solid || object.atlas;
}

void count_maps(Scene& scene) {
  const std::vector<LightSpec>& lights = scene.variant.scene.lights;
  for (const SceneObject& object : scene.objects) {
    if (object.atlas)
      scene.map_bytes += sizeof(IrradianceTexel) * square<size_t>(object.atlas->side);
    if (object.depth_mesh)
      scene.map_bytes += sizeof(float) * square<size_t>(DepthMap::kSide) * lights.size();
  }
  scene.maps_follow_camera = scene.map_bytes > 0 && scene.lights_follow_camera;
}

}  // namespace shadekiln
