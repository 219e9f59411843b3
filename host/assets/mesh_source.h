// A mesh as its file describes it: polygons whose corners index separate lists. Every index is
// valid.
#pragma once

#include <filesystem>
#include <vector>

#include "host/job/scene_spec.h"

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

struct MeshSource {
  std::vector<Vec3d> positions;
  std::vector<Rgbf> colors;  ///< Linear; one for each position, or none.
  std::vector<Vec2f> uvs;
  std::vector<Vec3f> normals;
  std::vector<Corner> corners;  ///< Of each polygon in turn.
  std::vector<Polygon> polygons;
  std::vector<MaterialSpec> materials{1};
  std::vector<std::filesystem::path> libraries;  ///< The files that the materials came from.
  std::vector<std::string> warnings;
};

/// Whether a coordinate from a file still fits an f32, as UVs and normals must.
inline bool fits_float(double value) { return std::abs(value) <= FLT_MAX; }

// Each throws InputError, naming the file and the line or byte.
MeshSource read_mesh_file(const std::filesystem::path& file);
MeshSource read_obj(const std::filesystem::path& file, std::string_view bytes);
MeshSource read_ply(const std::filesystem::path& file, std::string_view bytes);
MeshSource read_stl(const std::filesystem::path& file, std::string_view bytes);

MeshSource make_shape(Shape shape);

}  // namespace shadekiln
