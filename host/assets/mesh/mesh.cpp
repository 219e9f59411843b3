#include "host/assets/mesh/mesh.h"

#include <algorithm>
#include <cstring>

#include "host/assets/mesh/triangulate.h"

namespace shadekiln {
namespace {

MeshExtent measure(const MeshSource& source) {
  MeshExtent extent{Vec3d(DBL_MAX), Vec3d(-DBL_MAX), 0, Vec3d(0), 1};
  for (const Corner& corner : source.corners) {
    extent.low = glm::min(extent.low, source.positions[corner.position]);
    extent.high = glm::max(extent.high, source.positions[corner.position]);
  }
  const double reach = max(max_magnitude(extent.low), max_magnitude(extent.high));
  if (reach > Range::kLargest)
    throw InputError("a coordinate reaches {:g}; the limit is {:g}", reach, Range::kLargest);
  const Vec3d center = (extent.low + extent.high) / 2.0;
  for (const Corner& corner : source.corners) {
    extent.radius = max(extent.radius, length(source.positions[corner.position] - center));
  }
  if (extent.radius < 1 / Range::kLargest) throw InputError("all its vertices are at one point");
  // Moving a mesh rounds its coordinates, so only one that is far from its origin is moved.
  if (length(center) > 16 * extent.radius) extent.origin = center;
  const double stored_reach =
      max(max_magnitude(extent.low - extent.origin), max_magnitude(extent.high - extent.origin));
  extent.scale = std::exp2(std::ceil(std::log2(stored_reach)));
  return extent;
}

WeldedMesh weld(const MeshSource& source, const MeshExtent& extent) {
  // A vertex that no face uses may lie anywhere, so it is never converted.
  std::vector<Vec3f> positions(source.positions.size(), Vec3f(0));
  std::vector<uint32_t> corner_positions;
  corner_positions.reserve(source.corners.size());
  for (const Corner& corner : source.corners) {
    positions[corner.position] = (source.positions[corner.position] - extent.origin) / extent.scale;
    corner_positions.push_back(corner.position);
  }
  return {positions, corner_positions};
}

std::vector<Vec3f> choose_normals(const MeshSource& source, const WeldedMesh& welded,
                                  NormalMode mode) {
  const auto given = [&](const Corner& corner) {
    return mode == NormalMode::kAuto && corner.normal != Corner::kNone &&
           source.normals[corner.normal] != Vec3f(0);
  };
  const bool none_needed = (mode == NormalMode::kAuto && source.flat_without_normals) ||
                           std::ranges::all_of(source.corners, given);
  std::vector<Vec3f> normals = welded.corner_normals(none_needed ? NormalMode::kFlat : mode);
  for (size_t i = 0; i < normals.size(); ++i) {
    if (given(source.corners[i])) normals[i] = source.normals[source.corners[i].normal];
  }
  return normals;
}

/// Merges the corners at each point that agree in everything into one vertex.
class VertexBuilder {
 public:
  VertexBuilder(const MeshSource& source, const WeldedMesh& welded, NormalMode mode)
      : source_(source),
        welded_(welded),
        normals_(choose_normals(source, welded, mode)),
        has_uvs_(std::ranges::any_of(source.corners,
                                     [](const Corner& c) { return c.uv != Corner::kNone; })),
        leader_(welded.corner_count()),
        vertex_of_leader_(welded.corner_count(), Corner::kNone) {
    std::vector<std::pair<Attributes, uint32_t>> corners;
    for (uint32_t point = 0; point < welded.point_count(); ++point) {
      corners.clear();
      for (const uint32_t corner : welded.corners_at(point))
        corners.emplace_back(attributes(corner), corner);
      std::ranges::sort(corners);
      for (size_t i = 0; i < corners.size(); ++i) {
        const bool repeats = i > 0 && corners[i].first == corners[i - 1].first;
        leader_[corners[i].second] = repeats ? leader_[corners[i - 1].second] : corners[i].second;
      }
    }
  }

  /// The corner's vertex, which is added to the mesh at its first use.
  uint32_t add(uint32_t corner, Mesh& mesh) {
    uint32_t& index = vertex_of_leader_[leader_[corner]];
    if (index == Corner::kNone) {
      index = static_cast<uint32_t>(mesh.vertices.size());
      mesh.vertices.push_back(
          {welded_.position(corner), uv(corner).x, normals_[corner], uv(corner).y});
      if (has_uvs_) mesh.tangents.emplace_back(0, 0, 0, handedness(corner));
      if (!source_.colors.empty()) mesh.colors.push_back(color(corner));
      first_corners_.push_back(corner);
    }
    if (has_uvs_) mesh.tangents[index] += Vec4f(weighted_tangent(corner), 0);
    return index;
  }

  /// Of the vertices that were added.
  [[nodiscard]] std::vector<Vec2f> more_uvs() const {
    std::vector<Vec2f> uvs;
    for (const std::vector<Vec2f>& set : source_.more_uvs) {
      for (const uint32_t corner : first_corners_) uvs.push_back(uv(corner, set));
    }
    return uvs;
  }

 private:
  using Attributes = std::pair<std::array<float, 13>, uint32_t>;

  [[nodiscard]] Attributes attributes(uint32_t corner) const {
    const Vec3f n = normals_[corner];
    const Vec4f c = color(corner);
    const Vec4f t = given_tangent(corner);
    // Corners with further UVs are alike only if the file says so.
    const uint32_t more = source_.more_uvs.empty() ? 0 : source_.corners[corner].uv;
    return {{n.x, n.y, n.z, uv(corner).x, uv(corner).y, c.x, c.y, c.z, c.w, handedness(corner), t.x,
             t.y, t.z},
            more};
  }

  [[nodiscard]] Vec2f uv(uint32_t corner, const std::vector<Vec2f>& set) const {
    const uint32_t index = source_.corners[corner].uv;
    return index == Corner::kNone ? Vec2f(0) : set[index];
  }

  [[nodiscard]] Vec2f uv(uint32_t corner) const { return uv(corner, source_.uvs); }

  [[nodiscard]] Vec4f color(uint32_t corner) const {
    const uint32_t index = source_.corners[corner].position;
    return {source_.colors.empty() ? Rgbf(1) : source_.colors[index],
            source_.alphas.empty() ? 1 : source_.alphas[index]};
  }

  [[nodiscard]] Vec4f given_tangent(uint32_t corner) const {
    const uint32_t index = source_.corners[corner].normal;
    return source_.tangents.empty() || index == Corner::kNone ? Vec4f(0) : source_.tangents[index];
  }

  [[nodiscard]] Vec2d uv_edge(uint32_t corner, uint32_t steps) const {
    return Vec2d(uv(WeldedMesh::next(corner, steps))) - Vec2d(uv(corner));
  }

  /// -1 where the texture is mirrored.
  [[nodiscard]] float handedness(uint32_t corner) const {
    if (!has_uvs_) return 1;
    if (given_tangent(corner).w != 0) return given_tangent(corner).w;
    const Vec2d a = uv_edge(corner, 1);
    const Vec2d b = uv_edge(corner, 2);
    return a.x * b.y < a.y * b.x ? -1 : 1;
  }

  /// The direction in which u grows across the corner's triangle, times the corner's angle. As in
  /// MikkTSpace, both are taken in the plane of the corner's normal.
  [[nodiscard]] Vec3d weighted_tangent(uint32_t corner) const {
    if (given_tangent(corner).w != 0) return given_tangent(corner);
    const Vec3d normal = normals_[corner];
    const auto flattened = [&](const Vec3d& v) { return unit(v - normal * dot(v, normal)); };
    const Vec3d first = welded_.edge(corner, 1);
    const Vec3d second = welded_.edge(corner, 2);
    const double angle = std::acos(clamp(dot(flattened(first), flattened(second)), -1.0, 1.0));
    return flattened(first * uv_edge(corner, 2).y - second * uv_edge(corner, 1).y) *
           (angle * handedness(corner));
  }

  const MeshSource& source_;
  const WeldedMesh& welded_;
  std::vector<Vec3f> normals_;
  bool has_uvs_;
  std::vector<uint32_t> leader_;  ///< For each corner, the first one that is just like it.
  std::vector<uint32_t> vertex_of_leader_;
  std::vector<uint32_t> first_corners_;  ///< Of each vertex
};

/// A material that nothing uses must not cost its textures, or fail for want of them.
void clear_unused_materials(Mesh& mesh) {
  std::vector<bool> used(mesh.materials.size());
  for (const Triangle& triangle : mesh.triangles) used[triangle.material] = true;
  // Nor must it make a mesh seem to have both kinds of sidedness.
  MaterialSpec blank;
  if (const ParameterValue* sides =
          mesh.materials[mesh.triangles.front().material].find(kDoubleSided.name))
    blank[kDoubleSided.name] = *sides;
  for (size_t i = 0; i < used.size(); ++i) {
    if (!used[i]) mesh.materials[i] = blank;
  }
}

}  // namespace

Mesh build_mesh(MeshSource source, NormalMode normals) {
  triangulate(source);
  if (source.polygons.size() > kMaxTriangles)
    throw InputError("it has more than {} triangles", kMaxTriangles);
  Mesh mesh;
  mesh.extent = measure(source);
  const WeldedMesh welded = weld(source, mesh.extent);
  mesh.clusters = build_clusters(welded);

  VertexBuilder vertices(source, welded, normals);
  for (const uint32_t triangle : mesh.clusters.order) {
    mesh.triangles.push_back(
        {vertices.add(3 * triangle, mesh), vertices.add(3 * triangle + 1, mesh),
         vertices.add(3 * triangle + 2, mesh), source.polygons[triangle].material});
  }
  for (Vec4f& tangent : mesh.tangents) tangent = {unit(Vec3f(tangent)), tangent.w};
  mesh.materials = std::move(source.materials);
  mesh.more_uvs = vertices.more_uvs();
  mesh.images = std::move(source.images);
  mesh.extras = std::move(source.extras);
  clear_unused_materials(mesh);
  return mesh;
}

}  // namespace shadekiln
