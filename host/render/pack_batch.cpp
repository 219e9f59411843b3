#include "host/render/pack_batch.h"

#include <glm/matrix.hpp>

#include <algorithm>
#include <unordered_map>

#include "host/render/projection.h"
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
  frame.has_cutouts = scene.has_cutouts;
  frame.has_single_sided = scene.has_single_sided;
  frame.origin = scene.origin;
  frame.seed = static_cast<uint32_t>(scene.variant.seed);
  frame.bvh = {staging.add(scene.top_level.nodes), staging.add(scene.bvh_instances),
               scene.top_level.root};
  frame.emitters = staging.add(scene.emitters);
  frame.emitter_cdf = staging.add(scene.emitter_cdf);
  frame.emitter_count = static_cast<uint32_t>(scene.emitters.size());
  return frame;
}

size_t staged_bytes(const Batch& batch) {
  size_t bytes = Staging::bytes_for<Frame>(batch.frames.size());
  for (const auto& scene : batch.scenes) {
    bytes += Staging::bytes_for<Instance>(scene->objects.size()) +
             Staging::bytes_for<BvhNode>(scene->top_level.nodes.size()) +
             Staging::bytes_for<BvhInstance>(scene->bvh_instances.size()) +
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
        scene.objects.size() * (Staging::bytes_for<Draw>(1) + Staging::bytes_for<const Draw*>(1)) +
        Staging::bytes_for<Light>(scene.lights.size());
  }
  return bytes;
}

/// Sorts draws by their mesh, keeping the order in which the meshes first appear.
class DrawsByMesh {
 public:
  void add(const SceneObject& object, const Draw* draw) {
    const Key key(object.mesh.get(), object.has_cutouts);
    const auto [entry, added] = positions_.try_emplace(key, lists_.size());
    if (added) lists_.emplace_back(key, std::vector<const Draw*>());
    lists_[entry->second].second.push_back(draw);
  }

  std::vector<MeshDraws> stage(Staging& staging, const Frame* frames) const {
    std::vector<MeshDraws> result;
    result.reserve(lists_.size());
    for (const auto& [key, draws] : lists_)
      result.push_back({key.first->view, staging.add(draws), static_cast<uint32_t>(draws.size()),
                        key.second ? frames : nullptr});
    return result;
  }

 private:
  using Key = std::pair<const DeviceMesh*, bool>;

  std::map<Key, size_t> positions_;
  std::vector<std::pair<Key, std::vector<const Draw*>>> lists_;
};

}  // namespace

PackedBatch pack_batch(const Batch& batch, Device& device, Staging& staging,
                       std::span<const Interior* const> interiors) {
  staging.begin(device, staged_bytes(batch));
  bool detailed = false;
  uint32_t most_lights = 0;
  std::vector<Frame> shared_parts;
  for (const auto& scene : batch.scenes) {
    shared_parts.push_back(stage_scene(*scene, staging));
    most_lights = max(most_lights, shared_parts.back().light_count);
    detailed = detailed || scene->detailed;
  }

  const auto frame_count = static_cast<uint32_t>(batch.frames.size());
  const Staged<Frame> frames = staging.add<Frame>(frame_count);
  DrawsByMesh by_mesh;
  for (uint32_t index = 0; index < frame_count; ++index) {
    const BatchFrame& frame = batch.frames[index];
    const Scene& scene = batch.scene_of(frame);
    const Camera camera = scene.recentered(frame.camera);
    const Projection projection(camera);
    const Staged<Draw> draws = staging.add<Draw>(scene.objects.size());
    for (size_t i = 0; i < scene.objects.size(); ++i) {
      draws.host[i] = projection.draw(scene.objects[i], index);
      draws.host[i].instance = static_cast<uint32_t>(i);
      by_mesh.add(scene.objects[i], draws.device + i);
    }
    const Staged<Light> lights = staging.add<Light>(scene.lights.size());
    for (size_t i = 0; i < scene.lights.size(); ++i)
      lights.host[i] = place_light(scene.lights[i], camera, scene.origin);

    Frame& packed = frames.host[index] = shared_parts[frame.scene];
    packed.rays = projection.rays(glm::dmat3(1), Vec3d(0));
    packed.camera_axes = {camera.axes[0], -camera.axes[1], -camera.axes[2]};
    packed.draws = draws.device;
    packed.lights = lights.device;
    packed.interiors = interiors.empty() ? nullptr : interiors[index];
    packed.orthographic = camera.lens.orthographic;
    packed.seed = hash(packed.seed, static_cast<uint32_t>(frame.view));
  }
  return {{frames.device, frame_count, batch.settings().image.size},
          by_mesh.stage(staging, frames.device),
          detailed,
          most_lights};
}

}  // namespace shadekiln
