// Where a glTF's nodes are, and the cameras and lights on them.
#pragma once

#include "host/assets/formats/gltf_file.h"

namespace shadekiln {

class GltfNodes {
 public:
  /// Throws InputError unless the nodes form trees.
  explicit GltfNodes(const GltfFile& file);

  /// Those of the default scene, each before its children.
  [[nodiscard]] const std::vector<size_t>& in_scene() const { return in_scene_; }
  [[nodiscard]] const glm::dmat4& to_world(size_t node) const { return to_world_.at(node); }

  void add_cameras_and_lights(AssetExtras& extras) const;

 private:
  /// The node and all below it, but for those that were seen before.
  [[nodiscard]] std::vector<size_t> tree_from(size_t root, std::vector<bool>& seen) const;

  const GltfFile& file_;
  std::vector<glm::dmat4> to_world_;
  std::vector<size_t> in_scene_;
};

/// `rotation` is a quaternion with w last.
glm::dmat4 compose_transform(const Vec3d& translation, const Vec4<double>& rotation,
                             const Vec3d& scale);

}  // namespace shadekiln
