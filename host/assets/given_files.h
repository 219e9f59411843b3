// Meshes and images that a program holds in memory, for a job to name as it would files.
#pragma once

#include <span>

#include "host/assets/mesh/mesh_source.h"

namespace shadekiln {

/// All but the first two are empty, or have a row for each vertex.
struct MeshArrays {
  std::span<const Vec3d> vertices;
  std::span<const Vec3<int64_t>> faces;
  std::span<const Vec3d> normals{};
  std::span<const Vec2d> uvs{};
  std::span<const Vec3d> colors{};  ///< Linear
};

// Each keeps a copy, and returns the name to use in the job, which follows from the contents. They
// throw InputError.

std::string give_mesh(const MeshArrays& arrays, GivenFiles& files);
std::string give_image(Image image, GivenFiles& files);

}  // namespace shadekiln
