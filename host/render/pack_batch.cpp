#include "host/render/pack_batch.h"

#include <glm/matrix.hpp>

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "host/render/projection.h"
#include "host/render/same_views.h"
#include "kernels/math/random.h"

namespace shadekiln {
namespace {

glm::mat3 normal_matrix(const SceneObject& object) {
  const glm::dmat3 m = transpose(object.to_object);
  return m / max(max_magnitude(m[0]), max(max_magnitude(m[1]), max_magnitude(m[2])));
}

const Instance* stage_instances(const Scene& scene, Staging& staging) {
  const Staged<Instance> instances = staging.add<Instance>(scene.objects.size());
  for (size_t i = 0; i < scene.objects.size(); ++i) {
    const SceneObject& object = scene.objects[i];
    const Staged<Material> materials = staging.add<Material>(object.materials.size());
    for (size_t m = 0; m < object.materials.size(); ++m) {
      materials.host[m] = object.materials[m].material;
      materials.host[m].bindings = staging.add(object.materials[m].bindings);
    }
    instances.host[i] = {object.mesh->view, object.to_world,       normal_matrix(object), object.id,
                         materials.device,  object.first_triangle, object.mirrored};
  }
  return instances.device;
}

/// The part of a Frame that all of a scene's frames share.
Frame stage_scene(const Scene& scene, Staging& staging) {
  Frame frame{};
  frame.instances = stage_instances(scene, staging);
  frame.instance_count = static_cast<uint32_t>(scene.objects.size());
  frame.light_count = static_cast<uint32_t>(scene.lights.size());
  frame.has_soft_light = std::ranges::any_of(
      scene.lights, [](const SceneLight& light) { return light.spec.is_soft(); });
  frame.has_soft_light_in_the_open = std::ranges::any_of(scene.lights, [](const SceneLight& light) {
    return light.spec.is_soft() && light.spec.type != LightType::kSurfaces;
  });
  frame.has_cutouts = scene.has_cutouts;
  frame.has_single_sided = scene.has_single_sided;
  frame.origin = scene.origin;
  frame.seed = static_cast<uint32_t>(scene.variant.seed);
  frame.bvh = {staging.add(scene.top_level.nodes), staging.add(scene.bvh_instances),
               scene.top_level.root};
  frame.emitters = staging.add(scene.emitters);
  frame.emitter_cdf = staging.add(scene.emitter_cdf);
  frame.emitter_count = static_cast<uint32_t>(scene.emitters.size());
  frame.glow_boxes = staging.add(scene.glow_boxes);
  frame.glow_box_count = static_cast<uint32_t>(scene.glow_boxes.size());
  frame.glow_bvh = {staging.add(scene.glow_top_level.nodes), staging.add(scene.glow_instances),
                    scene.glow_top_level.root};
  return frame;
}

size_t staged_bytes(const Batch& batch) {
  size_t bytes = Staging::bytes_for<Frame>(batch.frames.size());
  for (const auto& scene : batch.scenes) {
    bytes += Staging::bytes_for<Instance>(scene->objects.size()) +
             Staging::bytes_for<BvhNode>(scene->top_level.nodes.size()) +
             Staging::bytes_for<BvhInstance>(scene->bvh_instances.size()) +
             Staging::bytes_for<GlowBox>(scene->glow_boxes.size()) +
             Staging::bytes_for<BvhNode>(scene->glow_top_level.nodes.size()) +
             Staging::bytes_for<BvhInstance>(scene->glow_instances.size()) +
             Staging::bytes_for<Emitter>(scene->emitters.size()) +
             Staging::bytes_for<float>(scene->emitters.size());
    for (const SceneObject& object : scene->objects) {
      bytes += Staging::bytes_for<Material>(object.materials.size());
      for (const SceneMaterial& material : object.materials)
        bytes += Staging::bytes_for<TextureBinding>(material.bindings.size());
    }
  }
  for (const BatchFrame& frame : batch.frames) {
    const Scene& scene = batch.scene_of(frame);
    bytes +=
        scene.objects.size() *
            (sizeof(Draw) + sizeof(MeshDraw) +
             (scene.shading == Shading::kPlain ? scene.lights.size() * sizeof(ObjectLight) : 0)) +
        Staging::bytes_for<Light>(scene.lights.size());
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
  std::vector<Frame> shared_parts;
  for (const auto& scene : batch.scenes) {
    shared_parts.push_back(stage_scene(*scene, staging));
    most_lights = max(most_lights, shared_parts.back().light_count);
  }

  const auto frame_count = static_cast<uint32_t>(batch.frames.size());
  const Staged<Frame> frames = staging.add<Frame>(frame_count);
  const std::vector<uint32_t> same_views = find_same_views(batch);
  bool shares_views = false;
  DrawGroups groups;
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
    const Staged<Light> lights = staging.add<Light>(scene.lights.size());
    for (size_t i = 0; i < scene.lights.size(); ++i)
      lights.host[i] = place_light(scene.lights[i], camera, scene.origin);

    for (size_t i = 0; scene.shading == Shading::kPlain && i < scene.objects.size(); ++i) {
      const Staged<ObjectLight> local = staging.add<ObjectLight>(scene.lights.size());
      for (size_t k = 0; k < scene.lights.size(); ++k)
        local.host[k] = in_space_of(scene.objects[i], lights.host[k]);
      draws.host[i].lights = local.device;
    }

    Frame& packed = frames.host[index] = shared_parts[frame.scene];
    packed.rays = projection.rays(glm::dmat3(1), Vec3d(0));
    packed.camera_axes = {camera.axes[0], -camera.axes[1], -camera.axes[2]};
    packed.draws = draws.device;
    packed.same_view_as = same_views[index];
    shares_views = shares_views || same_views[index] != index;
    packed.lights = lights.device;
    packed.interiors = interiors.empty() ? nullptr : interiors[index];
    packed.orthographic = camera.lens.orthographic;
    packed.seed = hash(packed.seed, static_cast<uint32_t>(frame.view));
  }
  return {{frames.device, frame_count, batch.settings().image.size},
          groups.stage(staging, frames.device),
          shares_views,
          most_lights};
}

}  // namespace shadekiln
