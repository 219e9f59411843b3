#include "host/render/pack_batch.h"

#include <glm/matrix.hpp>

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "host/render/projection.h"
#include "host/render/same_views.h"
#include "host/scene/light_tree.h"
#include "kernels/light/light_tree.h"
#include "kernels/math/random.h"

namespace shadekiln {
namespace {

glm::mat3 normal_matrix(const SceneObject& object) {
  const glm::dmat3 m = transpose(object.to_object);
  return m / max(max_magnitude(m[0]), max(max_magnitude(m[1]), max_magnitude(m[2])));
}

/// Returns the material's shading queue.
uint8_t add_needs(const SceneMaterial& built, WaveNeeds& needs) {
  const Material& material = built.material;
  needs.planes = max<uint32_t>(needs.planes, material.plane_count);
  needs.wrapped_light |= !material.dark_from_behind && !material.transmits;
  if (material.catches_shadows) needs.interiors |= 1U << static_cast<uint32_t>(Subsurface::kNone);
  if (material.subsurface != Subsurface::kNone)
    needs.interiors |= 1U << static_cast<uint32_t>(material.subsurface);
  const auto queue = static_cast<size_t>(std::ranges::find(needs.models, built.model->shade) -
                                         needs.models.begin());
  if (queue == needs.models.size()) needs.models.push_back(built.model->shade);
  return static_cast<uint8_t>(queue);
}

const Instance* stage_instances(const Scene& scene, Staging& staging, WaveNeeds& needs) {
  const Staged<Instance> instances = staging.add<Instance>(scene.objects.size());
  for (size_t i = 0; i < scene.objects.size(); ++i) {
    const SceneObject& object = scene.objects[i];
    const Staged<Material> materials = staging.add<Material>(object.materials.size());
    for (size_t m = 0; m < object.materials.size(); ++m) {
      materials.host[m] = object.materials[m].material;
      materials.host[m].bindings = staging.add(object.materials[m].bindings);
      materials.host[m].shading_queue = add_needs(object.materials[m], needs);
    }
    instances.host[i] = {object.mesh->view, object.to_world,  normal_matrix(object),
                         object.id,         materials.device, object.first_triangle,
                         object.mirrored,   object.hull};
  }
  return instances.device;
}

SceneBvh stage_bvh(const InstanceTree& bvh, Staging& staging) {
  return {staging.add(bvh.nodes), staging.add(bvh.instances),
          static_cast<uint32_t>(bvh.instances.size())};
}

size_t staged_bytes(const InstanceTree& bvh) {
  return Staging::bytes_for<BvhNode>(bvh.nodes.size()) +
         Staging::bytes_for<BvhInstance>(bvh.instances.size());
}

/// The part of a Frame that all of a scene's frames share.
Frame stage_scene(const Scene& scene, Staging& staging, WaveNeeds& needs) {
  Frame frame{};
  frame.instances = stage_instances(scene, staging, needs);
  frame.instance_count = static_cast<uint32_t>(scene.objects.size());
  frame.light_count = static_cast<uint32_t>(scene.lights.size());
  frame.has_soft_light = scene.has_soft_light();
  frame.has_single_sided = scene.has_single_sided;
  frame.shows_nothing_without_rays = scene.any_material(&Material::needs_interior_stage);
  frame.origin = scene.origin;
  frame.seed = static_cast<uint32_t>(scene.variant.seed);
  frame.bvh = stage_bvh(scene.bvh, staging);
  frame.emitter_bvh = stage_bvh(scene.emitter_bvh, staging);
  frame.emitters = staging.add(scene.emitters);
  frame.emitter_cdf = staging.add(scene.emitter_cdf);
  frame.emitter_count = static_cast<uint32_t>(scene.emitters.size());
  needs.cutouts |= scene.has_cutouts;
  needs.emitters |= !scene.emitters.empty();
  needs.light_in_the_open |= frame.has_soft_light && scene.emitter_bvh.instances.empty();
  return frame;
}

/// Places a scene's lights for a camera, and puts them in `frame`. Returns their copy on the host.
const Light* stage_lights(const Scene& scene, const Camera& camera, Staging& staging,
                          Frame& frame) {
  const Staged<Light> lights = staging.add<Light>(scene.lights.size());
  for (size_t i = 0; i < scene.lights.size(); ++i)
    lights.host[i] = place_light(scene.lights[i], camera, scene.origin);
  frame.lights = lights.device;
  if (scene.integrator < Integrator::kWavefront) return lights.host;
  const BuiltLightTree tree = build_light_tree({lights.host, scene.lights.size()});
  frame.light_tree = tree.view;
  frame.light_tree.nodes = staging.add(tree.nodes);
  frame.light_tree.each = staging.add(tree.each);
  return lights.host;
}

/// Whether a frame cannot use the lights of the one before it.
bool needs_own_lights(const Batch& batch, size_t frame) {
  return frame == 0 || batch.frames[frame].scene != batch.frames[frame - 1].scene ||
         batch.scene_of(batch.frames[frame]).lights_follow_camera;
}

size_t staged_bytes(const Batch& batch) {
  size_t bytes = Staging::bytes_for<Frame>(batch.frames.size());
  for (const auto& scene : batch.scenes) {
    bytes += Staging::bytes_for<Instance>(scene->objects.size()) + staged_bytes(scene->bvh) +
             staged_bytes(scene->emitter_bvh) +
             Staging::bytes_for<Emitter>(scene->emitters.size()) +
             Staging::bytes_for<float>(scene->emitters.size());
    for (const SceneObject& object : scene->objects) {
      bytes += Staging::bytes_for<Material>(object.materials.size());
      for (const SceneMaterial& material : object.materials)
        bytes += Staging::bytes_for<TextureBinding>(material.bindings.size());
    }
  }
  for (size_t i = 0; i < batch.frames.size(); ++i) {
    const Scene& scene = batch.scene_of(batch.frames[i]);
    const size_t lights = scene.lights.size();
    bytes += scene.objects.size() *
             (sizeof(Draw) + sizeof(MeshDraw) +
              (scene.integrator == Integrator::kPlain ? lights * sizeof(ObjectLight) : 0));
    if (needs_own_lights(batch, i))
      bytes += Staging::bytes_for<Light>(lights) + Staging::bytes_for<LightNode>(2 * lights) +
               Staging::bytes_for<uint32_t>(lights);
  }
  return bytes;
}

/// Sorts draws into groups whose meshes differ in size by less than twice.
class DrawGroups {
 public:
  void add(const SceneObject& object, const Draw* draw) {
    const MeshView& mesh = object.mesh->view;
    lists_[2 * std::bit_width(mesh.cluster_count) + (object.coverage_varies ? 1 : 0)].push_back(
        MeshDraw::of(mesh, draw));
  }

  std::vector<DrawGroup> stage(Staging& staging, const Frame* frames) const {
    std::vector<DrawGroup> groups;
    for (size_t i = 0; i < lists_.size(); ++i) {
      const std::vector<MeshDraw>& draws = lists_[i];
      if (draws.empty()) continue;
      groups.push_back({staging.add(draws), static_cast<uint32_t>(draws.size()),
                        std::ranges::max(draws, {}, &MeshDraw::cluster_count).cluster_count,
                        i % 2 == 1 ? frames : nullptr});
    }
    return groups;
  }

 private:
  std::array<std::vector<MeshDraw>, 64> lists_;
};

}  // namespace

PackedBatch pack_batch(const Batch& batch, Device& device, Staging& staging,
                       std::span<const Interior* const> interiors) {
  staging.begin(device, staged_bytes(batch));

  uint32_t most_lights = 0;
  WaveNeeds needs;
  needs.split_slots = batch.scenes.front()->integrator == Integrator::kAdaptive;
  needs.simple = batch.scenes.front()->is_simple;
  std::vector<Frame> shared_parts;
  for (const auto& scene : batch.scenes) {
    shared_parts.push_back(stage_scene(*scene, staging, needs));
    most_lights = max(most_lights, shared_parts.back().light_count);
  }

  const auto frame_count = static_cast<uint32_t>(batch.frames.size());
  const Staged<Frame> frames = staging.add<Frame>(frame_count);
  const std::vector<uint32_t> same_views = find_same_views(batch);
  bool shares_views = false;
  DrawGroups groups;
  const Light* lights = nullptr;
  for (uint32_t index = 0; index < frame_count; ++index) {
    const BatchFrame& frame = batch.frames[index];
    const Scene& scene = batch.scene_of(frame);
    const Camera camera = scene.recentered(frame.camera);
    const Projection projection(camera);
    const Staged<Draw> draws = staging.add<Draw>(scene.objects.size());
    for (size_t i = 0; i < scene.objects.size(); ++i) {
      draws.host[i] = projection.draw(scene.objects[i], index);
      draws.host[i].instance = static_cast<uint32_t>(i);
      if (same_views[index] == index) groups.add(scene.objects[i], draws.device + i);
    }
    if (needs_own_lights(batch, index)) {
      lights = stage_lights(scene, camera, staging, shared_parts[frame.scene]);
      needs.light_samples =
          max(needs.light_samples, first_surface_choices(shared_parts[frame.scene].light_tree));
      needs.later_light_samples = max(needs.later_light_samples,
                                      later_surface_choices(shared_parts[frame.scene].light_tree));
    }
    for (size_t i = 0; scene.integrator == Integrator::kPlain && i < scene.objects.size(); ++i) {
      const Staged<ObjectLight> local = staging.add<ObjectLight>(scene.lights.size());
      for (size_t k = 0; k < scene.lights.size(); ++k)
        local.host[k] = in_space_of(scene.objects[i], lights[k]);
      draws.host[i].lights = local.device;
    }

    Frame& packed = frames.host[index] = shared_parts[frame.scene];
    packed.rays = projection.rays(glm::dmat3(1), Vec3d(0));
    packed.camera_axes = {camera.axes[0], -camera.axes[1], -camera.axes[2]};
    packed.draws = draws.device;
    packed.same_view_as = same_views[index];
    shares_views = shares_views || same_views[index] != index;
    packed.interiors = interiors.empty() ? nullptr : interiors[index];
    packed.orthographic = camera.lens.orthographic;
    packed.seed = hash(packed.seed, static_cast<uint32_t>(frame.view));
  }
  return {{frames.device, frame_count, batch.settings().image.size},
          groups.stage(staging, frames.device),
          shares_views,
          most_lights,
          std::move(needs)};
}

}  // namespace shadekiln
