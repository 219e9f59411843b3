// Lights, in world space. They cast no shadows of their own, and the camera sees only the
// environment.
#pragma once

#include "kernels/scene/bvh_view.h"
#include "kernels/texture/texture_view.h"

namespace shadekiln {

enum class LightType : uint8_t {
  kDirectional,
  kPoint,
  kSpot,
  kArea,
  kEnvironment,
  kSurfaces,  ///< All of the scene's emissive triangles
};

/// Latitude and longitude, with +y in the top row.
struct EnvironmentMap {
  const Texel<float>* texels;  ///< Null for light that is the same from every direction.
  const float* row_cdf;
  const float* column_cdfs;  ///< One for each row
  Vec2i size;
};

/// The triangles of one material of one mesh, to be drawn by their area.
struct AreaTable {
  const uint32_t* triangles;
  const float* cdf;
  uint32_t count;
  float area;  ///< In the mesh's own space
};

struct Emitter {
  AreaTable table;
  uint32_t instance;
};

/// A few of these hold all of a scene's emissive triangles.
struct alignas(16) GlowBox {
  static constexpr size_t kMost = 16;
  Box box;
};

/// A directional or point light of no size, in the space of an evenly scaled object.
struct alignas(16) ObjectLight {
  Vec3f place;
  LightType type;
  Rgbf power;
};

struct alignas(16) Light {
  Vec3f place;  ///< The unit vector towards a directional light, or a position.
  LightType type;
  Rgbf power;  ///< Irradiance, intensity or radiance.
  float size;  ///< The sine of a directional light's angular radius, or a point's or spot's radius.
  /// A spot or an area shines along the third column. An area's first two are its half edges. An
  /// environment's are its map's axes.
  glm::mat3 axes;
  float inner_cosine;  ///< A spot fades between these.
  float outer_cosine;
  EnvironmentMap map;

  /// It comes from one direction, so no ray that a model draws can meet it.
  [[nodiscard]] SK_HD bool is_hard() const { return type <= LightType::kSpot && size == 0; }
};

}  // namespace shadekiln
