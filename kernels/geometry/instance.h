// A mesh placed in a scene.
#pragma once

#include "kernels/geometry/mesh_view.h"

namespace shadekiln {

struct Material;

/// What is known of a mesh's shape. A ray that leaves a flat mesh, or the outside of a convex one,
/// cannot meet it again.
enum class Hull : uint8_t { kAny, kConvex, kFlat };

/// All the scene's frames share it.
struct alignas(16) Instance {
  MeshView mesh;
  glm::mat4x3 to_world;
  glm::mat3 normal_to_world;  ///< Scaled so that its largest entry is 1.
  uint32_t id;
  const Material* materials;
  uint32_t first_triangle;  ///< Triangles are numbered through the whole scene.
  bool mirrored;            ///< Its transform reverses winding.
  Hull hull;
};

}  // namespace shadekiln
