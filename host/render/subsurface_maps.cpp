#include "host/render/subsurface_maps.h"

#include "host/render/projection.h"
#include "host/scene/light_tree.h"
#include "kernels/math/random.h"
#include "kernels/models/texture_diffusion.h"
#include "kernels/raster/hit_tiles.h"

namespace shadekiln {
namespace {

constexpr size_t kMapsPerRun = 16;

/// Aims a map at the mesh's bounding sphere. No flat map holds it from a light that is nearly
/// inside.
std::optional<DepthMap> aim_depth_map(const SceneObject& object, const Light& light) {
  if (light.type >= LightType::kArea) return std::nullopt;
  const MeshExtent& extent = object.mesh->extent;
  const Vec3d center = ((extent.low + extent.high) / 2.0 - extent.origin) / extent.scale;
  const double radius = 1.01 * extent.radius / extent.scale;
  const bool directional = light.type == LightType::kDirectional;
  const Vec3d to_light =
      directional ? object.to_object * Vec3d(light.place)
                  : object.to_object * (Vec3d(light.place) - object.to_world[3]) - center;
  const double distance = directional ? HUGE_VAL : length(to_light);
  if (distance < 1.2 * radius) return std::nullopt;

  // From so far away the rays are parallel to within a texel, and f32 could not hold their lengths.
  const bool orthographic = distance > DepthMap::kSide * radius;
  return DepthMap{
      nullptr, axes_facing(-unit(to_light), {0, 1, 0}),
      center + unit(to_light) * (orthographic ? 2 * radius : distance),
      static_cast<float>(orthographic ? radius : radius / sqrt(square(distance) - square(radius))),
      orthographic};
}

Camera camera_of(const DepthMap& map) {
  const Vec2d half(DepthMap::kSide / 2.0);
  return {{half / double{map.half_width}, half, 0, map.orthographic}, map.axes, map.eye};
}

DiffusionPass diffusion_of(const Scene& scene, int instance) {
  constexpr int kMaxSamples = 64;  // The blur averages dozens of texels.
  const SceneObject& object = scene.objects[instance];
  const RenderSpec& render = scene.variant.scene.render;
  const auto p =
      read_parameters<TextureDiffusion, float>(object.materials.front().material.slots, {});
  const double scale = std::cbrt(std::abs(determinant(glm::dmat3(object.to_world))));

  DiffusionPass pass{};
  pass.instance = instance;
  pass.atlas = *object.atlas;
  pass.seed = hash(static_cast<uint32_t>(scene.variant.seed));
  pass.samples = scene.has_soft_light() || scene.lights.size() > kMostHardLights
                     ? min(render.samples, kMaxSamples)
                     : 1;
  pass.light_count = static_cast<uint32_t>(scene.lights.size());
  pass.shadows = render.shadows;
  pass.texel_size = object.atlas->texel_size * static_cast<float>(scale);
  pass.deviation = p.width > 0 ? glm::max(p.spread * p.width / p.mm_per_unit, FLT_MIN) : Rgbf(0);
  return pass;
}

}  // namespace

std::vector<const Interior*> SubsurfaceMaps::plan(const Batch& batch, Device& device,
                                                  Queue& queue) {
  depth_maps_.clear();
  depth_runs_.clear();
  diffusions_.clear();
  planned_ = batch.scenes;
  can_be_kept_ = std::ranges::none_of(planned_, &Scene::maps_follow_camera);
  const auto needs_its_own = [&](size_t i) {
    const Scene& scene = batch.scene_of(batch.frames[i]);
    return scene.has_interiors && (i == 0 || batch.frames[i].scene != batch.frames[i - 1].scene ||
                                   scene.maps_follow_camera);
  };

  size_t staged = 0;
  size_t map_bytes = 0;
  for (size_t i = 0; i < batch.frames.size(); ++i) {
    if (!needs_its_own(i)) continue;
    const Scene& scene = batch.scene_of(batch.frames[i]);
    const size_t per_map = 2 * sizeof(DepthMap) + sizeof(Draw) + sizeof(MeshDraw);
    staged +=
        scene.objects.size() * (Staging::bytes_for<Interior>(1) + scene.lights.size() * per_map);
    map_bytes += scene.map_bytes;
  }
  if (staged == 0) {
    planned_.clear();
    return {};
  }
  if (held_ != planned_) held_.clear();
  staging_.begin(device, staged);
  memory_.reserve(device, map_bytes);
  used_ = 0;

  std::vector<const Interior*> interiors;
  for (uint32_t i = 0; i < batch.frames.size(); ++i) {
    const bool has_any = batch.scene_of(batch.frames[i]).has_interiors;
    interiors.push_back(needs_its_own(i) ? plan_frame(batch, i)
                        : has_any        ? interiors.back()
                                         : nullptr);
  }
  plan_depth_runs(device, queue);
  for (const auto& [frame, pass] : diffusions_) {
    blur_scratch_.reserve(device, square<size_t>(pass.atlas.side));
    spacing_.reserve(device, square<size_t>(pass.atlas.side));
  }
  return interiors;
}

const Interior* SubsurfaceMaps::plan_frame(const Batch& batch, uint32_t frame) {
  const Scene& scene = batch.scene_of(batch.frames[frame]);
  const Staged<Interior> interiors = staging_.add<Interior>(scene.objects.size());
  for (size_t i = 0; i < scene.objects.size(); ++i) {
    const SceneObject& object = scene.objects[i];
    Interior& interior = interiors.host[i] = {};
    if (object.solid) interior.solid = *object.solid;
    if (object.depth_mesh)
      interior.depth_maps =
          plan_depth_maps(scene, object, scene.recentered(batch.frames[frame].camera));
    if (!object.atlas) continue;
    DiffusionPass& pass =
        diffusions_.emplace_back(frame, diffusion_of(scene, static_cast<int>(i))).second;
    interior.atlas = *object.atlas;
    interior.irradiance = pass.map = take<IrradianceTexel>(square<size_t>(object.atlas->side));
  }
  return interiors.device;
}

const DepthMap* SubsurfaceMaps::plan_depth_maps(const Scene& scene, const SceneObject& object,
                                                const Camera& camera) {
  std::vector<DepthMap> maps;
  for (const SceneLight& light : scene.lights) {
    const std::optional<DepthMap> map =
        aim_depth_map(object, place_light(light, camera, scene.origin));
    maps.push_back(map.value_or(DepthMap{}));
    if (!map) continue;
    maps.back().texels = take<float>(square<size_t>(DepthMap::kSide));
    depth_maps_[object.depth_mesh.get()].push_back(maps.back());
  }
  return staging_.add(maps);
}

void SubsurfaceMaps::plan_depth_runs(Device& device, Queue& queue) {
  for (const auto& [mesh, maps] : depth_maps_) {
    const DepthMap* staged = staging_.add(maps);
    for (size_t first = 0; first < maps.size(); first += kMapsPerRun) {
      const auto count = static_cast<uint32_t>(min(kMapsPerRun, maps.size() - first));
      std::vector<MeshDraw> draws;
      for (uint32_t i = 0; i < count; ++i)
        draws.push_back(MeshDraw::of(
            mesh->grown,
            staging_.add(std::vector{Projection(camera_of(maps[first + i])).draw({}, i)})));
      depth_runs_.push_back(
          {mesh, {staging_.add(draws), count, mesh->grown.cluster_count}, staged + first});
      hits_.reserve(device, queue, Vec2i(DepthMap::kSide), count, 1);
      raster_scratch_.reserve(device, raster_scratch_size(depth_runs_.back().draws));
    }
  }
}

void SubsurfaceMaps::render(Queue& queue, const BatchView& frames) {
  if (!planned_.empty()) staging_.upload(queue);
  const bool already_held = !held_.empty();
  held_ = can_be_kept_ ? planned_ : decltype(held_)();
  if (already_held) return;

  for (const DepthRun& run : depth_runs_) {
    const HitBuffer hits = hits_.view(kPixelCenter);
    rasterize(queue.executor(), run.draws, hits, raster_scratch_.data());
    fill_depth_maps(queue.executor(), *run.mesh, hits, run.maps, run.draws.draw_count);
    clear_touched_tiles(queue.executor(), hits, run.draws.draw_count);
  }
  for (auto [frame, pass] : diffusions_) {
    pass.frame = frames.frames + frame;
    pass.scratch = blur_scratch_.data();
    pass.spacing = spacing_.data();
    diffuse_irradiance(queue.executor(), pass);
  }
}

}  // namespace shadekiln
