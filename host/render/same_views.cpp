#include "host/render/same_views.h"

#include <numeric>

namespace shadekiln {

namespace {

/// What cut-outs hide depends on textures and seeds, so scenes that have any are never alike.
bool hides_alike(const Scene& a, const Scene& b) {
  const auto sidedness = [](const SceneMaterial& built) { return built.material.single_sided; };
  const auto alike = [&](const SceneObject& p, const SceneObject& q) {
    return p.mesh == q.mesh && p.to_world == q.to_world &&
           std::ranges::equal(p.materials, q.materials, {}, sidedness, sidedness);
  };
  return !a.has_cutouts && !b.has_cutouts && a.origin == b.origin &&
         std::ranges::equal(a.objects, b.objects, alike);
}

bool is_same_camera(const Camera& a, const Camera& b) {
  const auto parts = [](const Camera& c) {
    return std::tie(c.position, c.axes, c.lens.focal, c.lens.center, c.lens.skew,
                    c.lens.orthographic);
  };
  return parts(a) == parts(b);
}

}  // namespace

std::vector<uint32_t> find_same_views(const Batch& batch) {
  std::vector<uint32_t> sources(batch.frames.size());
  std::iota(sources.begin(), sources.end(), 0);
  if (batch.scenes.size() == 1) return sources;
  std::unordered_map<uint64_t, uint32_t> first_of_view;
  for (uint32_t i = 0; i < batch.frames.size(); ++i) {
    const BatchFrame& frame = batch.frames[i];
    const bool starts_a_scene = i > 0 && frame.scene != batch.frames[i - 1].scene;
    if (starts_a_scene && !hides_alike(batch.scene_of(frame), batch.scene_of(batch.frames[i - 1])))
      first_of_view.clear();
    uint32_t& first = first_of_view.try_emplace(frame.view, i).first->second;
    if (!is_same_camera(frame.camera, batch.frames[first].camera)) first = i;
    sources[i] = first;
  }
  return sources;
}

}  // namespace shadekiln
