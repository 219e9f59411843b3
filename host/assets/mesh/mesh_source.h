// A mesh as its file describes it: polygons whose corners index separate lists. Every index is
// valid.
#pragma once

#include <filesystem>
#include <vector>

#include "host/image/image.h"
#include "host/spec/camera.h"
#include "host/spec/light.h"
#include "host/spec/material.h"
#include "host/spec/shape.h"

namespace shadekiln {

struct Corner {
  static constexpr uint32_t kNone = UINT32_MAX;
  uint32_t position;
  uint32_t uv = kNone;
  uint32_t normal = kNone;
};

struct Polygon {
  uint32_t corner_count;
  uint32_t material = 0;
};

/// More than this in one asset are refused.
inline constexpr size_t kMaxTriangles = 50'000'000;

/// A camera that an asset holds, in the asset's own space.
struct AssetCamera {
  glm::dmat3 axes;
  Vec3d position;
  bool orthographic;
  double half_height;  ///< A length if it is orthographic, else a tangent
};

/// How many points and lines an asset has, and what it is without them.
struct StrokeSummary {
  size_t points;
  size_t lines;
  size_t other_triangles;
  Vec3d low;  ///< The box of those triangles, or of the points and lines if there are none
  Vec3d high;
};

/// What an asset holds beside its surface.
struct AssetExtras {
  std::vector<AssetCamera> cameras;
  std::vector<LightShape> lights;
  std::vector<std::string> ignored;  ///< The extensions and features that it uses and we do not
  std::vector<std::string> warnings;
  std::optional<StrokeSummary> strokes{};
};

/// An image inside an asset's file, or one made from such.
struct SourceImage {
  std::string name;
  std::string encoded;
  std::optional<Image> decoded{};
};

struct MeshSource {
  std::vector<Vec3d> positions;
  std::vector<Rgbf> colors;   ///< Linear; one for each position, or none.
  std::vector<float> alphas;  ///< One for each colour, or none.
  std::vector<Vec2f> uvs;
  std::vector<std::vector<Vec2f>> more_uvs;  ///< Further sets, each as long as `uvs`.
  std::vector<Vec3f> normals;
  std::vector<Vec4f>
      tangents;  ///< One for each normal, or none. Zero where it is to be worked out.
  bool flat_without_normals = false;
  std::vector<Corner> corners;  ///< Of each polygon in turn.
  std::vector<Polygon> polygons;
  std::vector<MaterialSpec> materials{1};
  std::vector<SourceImage> images;
  AssetExtras extras;
};

/// Whether a coordinate from a file still fits an f32, as UVs and normals must.
inline bool fits_float(double value) { return std::abs(value) <= FLT_MAX; }

/// The GGX lobe as wide as Blinn's: α² = 2 / (p + 2) (Walter et al. 2007).
inline double roughness_of_exponent(double exponent) { return std::pow(2 / (exponent + 2), 0.25); }

MeshSource make_shape(Shape shape);

}  // namespace shadekiln
