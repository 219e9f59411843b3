// A light as a job or an asset describes it.
#pragma once

#include <optional>

#include "host/spec/file_reference.h"
#include "kernels/scene/light.h"

namespace shadekiln {

/// In a scene, with those of its assets.
inline constexpr int kMaxLights = 65536;

/// Its fields mean what Light's do.
struct LightShape {
  LightType type;
  bool follows_camera = false;  ///< Its axes are then x right, y up and z towards the viewer.
  Vec3d place{0};
  Vec3d power{1};
  double size = 0;
  glm::dmat3 axes{1};
  double inner_cosine = 0;
  double outer_cosine = 0;
};

struct LightSpec : LightShape {
  std::optional<FileReference> map{};
  bool from_assets = false;  ///< It stands for all the lights in the objects' files, times `power`.

  /// Whether it reaches a point from more than one direction.
  [[nodiscard]] bool is_soft() const { return size > 0 || type >= LightType::kArea; }
};

}  // namespace shadekiln
