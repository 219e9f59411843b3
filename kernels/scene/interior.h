// What subsurface transport knows of an object beyond its surface.
#pragma once

#include "kernels/geometry/ray.h"
#include "kernels/scene/bvh_view.h"
#include "kernels/texture/texture_view.h"

namespace shadekiln {

/// How far the object's first surface is from one light, in the mesh's own space.
struct alignas(16) DepthMap {
  static constexpr int kSide = 1024;
  static constexpr float kEmpty = FLT_MAX;

  float* texels;   ///< Null if the light has no map.
  glm::mat3 axes;  ///< Right, down, and away from the light
  Vec3f eye;
  float half_width;  ///< A length if it is orthographic, else a tangent
  bool orthographic;

  /// x and y in texels, and the distance from the light.
  [[nodiscard]] SK_HD Vec3f project(const Vec3f& point) const {
    const Vec3f local = (point - eye) * axes;
    const Vec2f across = Vec2f(local) / (orthographic ? half_width : half_width * local.z);
    return {(across + 1.0F) * (kSide / 2.0F), orthographic ? local.z : length(local)};
  }

  [[nodiscard]] SK_HD Ray through(const Vec2i& texel) const {
    const Vec3f across =
        axes * Vec3f(((Vec2f(texel) + 0.5F) * (2.0F / kSide) - 1.0F) * half_width, 0);
    return orthographic ? Ray{eye + across, axes[2]} : Ray{eye, axes[2] + across};
  }
};

/// A mesh's triangles laid out by their UVs.
struct AtlasView {
  static constexpr uint32_t kNoTriangle = UINT32_MAX;

  struct Face {
    uint32_t chart : 31;    ///< Triangles that are joined in UV space share it. Never 0.
    uint32_t reversed : 1;  ///< Its back is the outside.
  };

  const uint32_t* triangles;  ///< At each texel's centre
  const Face* faces;
  int side;
  Vec2f uv_origin;
  Vec2f texels_per_uv;
  float texel_size;  ///< The side of a texel of mean area, in the mesh's own space
};

struct alignas(16) IrradianceTexel {
  Rgbf irradiance;
  uint32_t chart;  ///< 0 where there is no triangle
};

struct Interior {
  /// The mesh with its triangles wound alike and its holes capped. The mesh's own triangles come
  /// first, under their own numbers.
  MeshBvh solid;
  const DepthMap* depth_maps;  ///< One for each light, or null
  AtlasView atlas;
  const IrradianceTexel* irradiance;  ///< Blurred; or null
};

}  // namespace shadekiln
