// Lights, in world space. They cast no shadows of their own, and the camera sees only the
// environment.
#pragma once

#include "kernels/math/vector.h"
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
  /// Null for light that is the same from every direction. The fourth channel is the texel's chance
  /// of being drawn, times the number of texels.
  const Texel<float>* texels;
  const float* row_cdf;
  const float* column_cdfs;  ///< One for each row
  Vec2i size;
  float mean_peak;  ///< The mean radiance of what its tables draw from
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

  [[nodiscard]] SK_HD bool is_even() const {
    return type == LightType::kEnvironment && map.texels == nullptr;
  }
  /// It comes from one direction, so no ray that a model draws can meet it.
  [[nodiscard]] SK_HD bool is_hard() const { return type <= LightType::kSpot && size == 0; }
};

/// Bounds on where some lights are and where they shine. Nodes are in depth-first order.
struct alignas(16) LightNode {
  Vec3f center;  ///< Of their positions, or of the unit vectors towards them if they are distant
  float radius;
  Vec3f axis;
  float cosine_limit;  ///< They send nothing further from the axis than this.
  float power;         ///< Their intensity, or their irradiance if they are distant
  uint32_t end;        ///< The node after its last descendant
  uint32_t target;  ///< A leaf's light, or else its second child. The first comes right after it.
  bool distant;
};

/// How a frame's lights are chosen. Even environments are in no tree: the rays that models draw
/// find them as well as any samples of their own could.
struct LightTree {
  static constexpr uint32_t kMostRoots = 4;

  const LightNode* nodes;
  uint32_t roots[kMostRoots];  ///< Those of lights without a size come first.
  uint32_t root_count;
  uint32_t first_soft_node;
  uint32_t node_count;

  // The first surface samples each of some lights, and draws several times from the other roots.
  const uint32_t* each;  ///< The even environments follow these.
  uint32_t each_count;
  uint32_t even_count;
  uint32_t first_drawn_root;
  uint32_t drawn_root_count;
  uint32_t draws;

  Rgbf even_radiance;  ///< Of all even environments
};

}  // namespace shadekiln
