#include "host/assets/formats/gltf_nodes.h"

#include <glm/gtc/quaternion.hpp>

#include <set>

namespace shadekiln {
namespace {

glm::dmat4 local_transform(const Json& node) {
  if (!node.contains("matrix")) {
    return compose_transform(numbers_or(node, "translation", Vec4<double>(0)),
                             numbers_or(node, "rotation", {0, 0, 0, 1}),
                             numbers_or(node, "scale", Vec4<double>(1)));
  }
  glm::dmat4 matrix;
  for (int i = 0; i < 16; ++i) matrix[i / 4][i % 4] = node["matrix"].at(i);
  return matrix;
}

/// Cameras and lights face along their node's −z, with +y up.
glm::dmat3 aim_of(const glm::dmat4& to_world) {
  const Vec3d forward = unit(-Vec3d(to_world[2]));
  const Vec3d up = unit(Vec3d(to_world[1]));
  return length(cross(forward, up)) > 0 ? axes_facing(forward, up)
                                        : axes_facing({0, 0, -1}, {0, 1, 0});
}

/// KHR_lights_punctual. A lux counts as an irradiance of 1, and a candela as an intensity of 1.
LightShape read_punctual_light(const Json& entry, const glm::dmat4& to_world) {
  const std::string type = entry.at("type");
  const Json& spot = member(entry, "spot");
  const glm::dmat3 axes = aim_of(to_world);
  return {.type = type == "directional" ? LightType::kDirectional
                  : type == "spot"      ? LightType::kSpot
                                        : LightType::kPoint,
          .place = type == "directional" ? -axes[2] : Vec3d(to_world[3]),
          .power = glm::clamp(
              Vec3d(numbers_or(entry, "color", Vec4<double>(1))) * entry.value("intensity", 1.0),
              0.0, Range::kLargest),
          .axes = axes,
          .inner_cosine = std::cos(spot.value("innerConeAngle", 0.0)),
          .outer_cosine = std::cos(spot.value("outerConeAngle", kPi / 4))};
}

}  // namespace

glm::dmat4 compose_transform(const Vec3d& translation, const Vec4<double>& rotation,
                             const Vec3d& scale) {
  const glm::dmat3 turn =
      mat3_cast(normalize(glm::dquat(rotation.w, rotation.x, rotation.y, rotation.z)));
  return {{turn[0] * scale.x, 0}, {turn[1] * scale.y, 0}, {turn[2] * scale.z, 0}, {translation, 1}};
}

GltfNodes::GltfNodes(const GltfFile& file) : file_(file) {
  const Json& nodes = member(file.root(), "nodes");
  constexpr size_t kNoParent = SIZE_MAX;
  std::vector<size_t> parents(nodes.size(), kNoParent);
  for (size_t i = 0; i < nodes.size(); ++i) {
    for (const Json& child : member(nodes.at(i), "children")) {
      (void)file.item("nodes", child);
      if (std::exchange(parents[whole_number(child)], i) != kNoParent)
        throw InputError("node {} has two parents", to_text(child));
    }
  }

  to_world_.resize(nodes.size());
  std::vector<size_t> placed;
  std::vector<bool> seen(nodes.size());
  for (size_t root = 0; root < nodes.size(); ++root) {
    if (parents[root] != kNoParent) continue;
    for (const size_t node : tree_from(root, seen)) {
      to_world_[node] = (node == root ? glm::dmat4(1) : to_world_[parents[node]]) *
                        local_transform(nodes.at(node));
      placed.push_back(node);
    }
  }
  if (placed.size() < nodes.size()) throw InputError("its nodes form a cycle");

  if (member(file.root(), "scenes").empty()) {
    in_scene_ = std::move(placed);
    return;
  }
  seen.assign(nodes.size(), false);
  for (const Json& root :
       member(file.item("scenes", whole_number_or(file.root(), "scene", 0)), "nodes")) {
    (void)file.item("nodes", root);
    std::ranges::copy(tree_from(whole_number(root), seen), std::back_inserter(in_scene_));
  }
}

std::vector<size_t> GltfNodes::tree_from(size_t root, std::vector<bool>& seen) const {
  std::vector<size_t> tree;
  const auto add = [&](size_t node) {
    if (!seen[node]) tree.push_back(node);
    seen[node] = true;
  };
  add(root);
  for (size_t i = 0; i < tree.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows.
    for (const Json& child : member(file_.item("nodes", tree[i]), "children"))
      add(whole_number(child));
  }
  return tree;
}

void GltfNodes::add_cameras_and_lights(AssetExtras& extras) const {
  for (const size_t index : std::set(in_scene_.begin(), in_scene_.end())) {
    const Json& node = file_.item("nodes", index);
    const glm::dmat4& m = to_world_[index];
    if (!(max_magnitude(Vec3d(m[3])) < Range::kLargest)) continue;
    if (node.contains("camera")) {
      const Json& camera = file_.item("cameras", node["camera"]);
      const bool orthographic = camera.at("type") == "orthographic";
      const double half_height =
          orthographic ? std::abs(camera.at("orthographic").at("ymag").get<double>())
                       : std::tan(camera.at("perspective").at("yfov").get<double>() / 2);
      extras.cameras.push_back({aim_of(m), m[3], orthographic, half_height});
    }
    const Json& light = extension_of(node, "KHR_lights_punctual");
    if (!light.empty()) {
      const Json& lights = extension_of(file_.root(), "KHR_lights_punctual").at("lights");
      extras.lights.push_back(read_punctual_light(lights.at(whole_number(light.at("light"))), m));
    }
  }
}

}  // namespace shadekiln
