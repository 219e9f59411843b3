#include "host/scene/asset_extras.h"

namespace shadekiln {
namespace {

/// The object's scale and any mirroring are left out.
glm::dmat3 turned_axes(const SceneObject& object, const glm::dmat3& axes) {
  const glm::dmat3 linear(object.to_world);
  return axes_facing(unit(linear * axes[2]), unit(linear * -axes[1]));
}

/// A swept asset is skipped for it, if there is one.
[[noreturn]] void blame_assets(const SceneSpec& scene, const InputError& error) {
  const auto swept = std::ranges::find_if(scene.objects, &ObjectSpec::is_swept_asset);
  if (swept == scene.objects.end()) throw error;
  throw BadInputs(swept->mesh, InputError("{}: {}", swept->mesh.path.string(), error.what()));
}

void add_asset_cameras(Scene& scene) {
  const SceneSpec& spec = scene.variant.scene;
  for (const SceneObject& object : scene.objects) {
    for (const AssetCamera& camera : object.mesh->extras.cameras) {
      const double half_height =
          clamp(camera.half_height * (camera.orthographic ? object.file_scale() : 1),
                1 / Range::kLargest, Range::kLargest);
      const Vec2d center = Vec2d(spec.image.size) / 2.0;
      scene.asset_cameras.push_back(
          {{Vec2d(center.y / half_height), center, 0, camera.orthographic},
           turned_axes(object, camera.axes),
           object.place(camera.position)});
    }
  }
  if (scene.asset_cameras.size() >= spec.cameras.asset_cameras) return;
  blame_assets(spec, InputError("the job asks for camera {} of its objects' files, which have {}",
                                spec.cameras.asset_cameras - 1, scene.asset_cameras.size()));
}

/// Intensities grow with the object, so that it looks the same at any scale.
LightSpec placed_light(LightShape light, const SceneObject& object, const Vec3d& gain) {
  const bool directional = light.type == LightType::kDirectional;
  light.axes = turned_axes(object, light.axes);
  light.place = directional ? -light.axes[2] : object.place(light.place);
  light.power = glm::min(light.power * gain * (directional ? 1 : square(object.file_scale())),
                         square(Range::kLargest));
  return {light};
}

}  // namespace

void add_asset_cameras_and_lights(Scene& scene) {
  if (scene.variant.scene.cameras.asset_cameras > 0) add_asset_cameras(scene);
  std::vector<LightSpec>& lights = scene.variant.scene.lights;
  const auto add = [&](LightSpec light) {
    if (lights.size() == kMaxLights)
      blame_assets(scene.variant.scene,
                   InputError("with its assets' lights, the scene passes the limit of {} lights",
                              kMaxLights));
    lights.push_back(std::move(light));
  };
  for (const LightSpec& given : std::exchange(lights, {})) {
    if (!given.from_assets) {
      add(given);
      continue;
    }
    for (const SceneObject& object : scene.objects) {
      for (const LightShape& light : object.mesh->extras.lights)
        add(placed_light(light, object, given.power));
    }
  }
}

}  // namespace shadekiln
