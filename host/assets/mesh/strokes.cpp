#include "host/assets/mesh/strokes.h"

#include <cfloat>

#include "kernels/math/basis.h"

namespace shadekiln {

namespace {

/// As a share of the box's diagonal: about two pixels across in a default view.
constexpr double kStrokeRadius = 0.0022;

struct Reach {
  Vec3d low{DBL_MAX};
  Vec3d high{-DBL_MAX};

  void add(const Vec3d& point) {
    low = glm::min(low, point);
    high = glm::max(high, point);
  }
};

/// A vertex like `original`, moved by `offset`.
void add_moved_vertex(MeshSource& mesh, uint32_t original, const Vec3d& offset) {
  const auto repeat = [&](auto& list) {
    if (!list.empty()) list.push_back(list[original]);
  };
  mesh.positions.push_back(mesh.positions[original] + offset);
  repeat(mesh.colors);
  repeat(mesh.alphas);
  repeat(mesh.uvs);
  for (std::vector<Vec2f>& set : mesh.more_uvs) repeat(set);
  mesh.normals.emplace_back(0);
  mesh.tangents.emplace_back(0);
}

void add_solid(const Stroke& stroke, double radius, MeshSource& mesh) {
  const Vec3d along = unit(mesh.positions[stroke.to] - mesh.positions[stroke.from]);
  const auto first = static_cast<uint32_t>(mesh.positions.size());
  const auto add_faces = [&](std::string_view corners) {
    for (const char corner : corners) {
      const uint32_t vertex = first + (corner - '0');
      if (corner != ' ') mesh.corners.push_back({vertex, stroke.has_uvs ? vertex : Corner::kNone});
    }
    mesh.polygons.insert(mesh.polygons.end(), kTrianglesPerStroke, {3, stroke.material});
  };
  if (along == Vec3d(0)) {
    for (int i = 0; i < 6; ++i)
      add_moved_vertex(mesh, stroke.from, glm::dmat3(i < 3 ? radius : -radius)[i % 3]);
    add_faces("012 132 342 402 105 315 435 045");  // An octahedron
    return;
  }
  const auto basis = Basis<double>::about(along);
  for (int i = 0; i < 6; ++i) {
    const double angle = 2 * kPi / 3 * (i % 3);
    add_moved_vertex(mesh, i < 3 ? stroke.from : stroke.to,
                     basis.to_world({std::cos(angle), std::sin(angle), 0}) * radius);
  }
  add_faces("021 345 014 043 125 154 203 235");  // A prism
}

}  // namespace

void add_strokes(std::span<const Stroke> strokes, MeshSource& mesh) {
  if (strokes.empty()) return;
  Reach surface;
  for (const Corner& corner : mesh.corners) surface.add(mesh.positions[corner.position]);
  Reach whole = surface;
  size_t points = 0;
  for (const Stroke& stroke : strokes) {
    whole.add(mesh.positions[stroke.from]);
    whole.add(mesh.positions[stroke.to]);
    points += stroke.from == stroke.to ? 1 : 0;
  }
  const Reach& box = mesh.corners.empty() ? whole : surface;
  mesh.extras.strokes = {points, strokes.size() - points, mesh.polygons.size(), box.low, box.high};
  const double radius = kStrokeRadius * length(whole.high - whole.low);
  for (const Stroke& stroke : strokes) add_solid(stroke, radius, mesh);
}

}  // namespace shadekiln
