#include "host/assets/mesh/solid.h"

#include <tbb/parallel_sort.h>

#include <map>
#include <set>

#include "host/base/disjoint_sets.h"

namespace shadekiln {
namespace {

struct Edge {
  uint32_t low;
  uint32_t high;
  uint32_t triangle;
  bool rising;  ///< Its triangle runs along it from `low` to `high`.

  auto operator<=>(const Edge&) const = default;
};

/// Calls `visit` with the edges of all the triangles that join one pair of vertices.
template <class Visit>
void for_each_shared_edge(const std::vector<Triangle>& triangles, const Visit& visit) {
  std::vector<Edge> edges;
  for (uint32_t i = 0; i < triangles.size(); ++i) {
    const Triangle& t = triangles[i];
    if (t.a == t.b || t.b == t.c || t.c == t.a) continue;
    for (const auto& [from, to] : {std::pair(t.a, t.b), std::pair(t.b, t.c), std::pair(t.c, t.a)})
      edges.push_back({min(from, to), max(from, to), i, from < to});
  }
  tbb::parallel_sort(edges);
  for (auto first = edges.begin(); first != edges.end();) {
    const auto end = std::find_if(first, edges.end(), [&](const Edge& edge) {
      return edge.low != first->low || edge.high != first->high;
    });
    visit(std::span(first, end));
    first = end;
  }
}

void flatten_repeats(std::vector<Triangle>& triangles) {
  std::vector<std::array<uint32_t, 4>> sorted;
  for (uint32_t i = 0; i < triangles.size(); ++i) {
    auto& entry =
        sorted.emplace_back(std::array{triangles[i].a, triangles[i].b, triangles[i].c, i});
    std::sort(entry.begin(), entry.begin() + 3);
  }
  tbb::parallel_sort(sorted);
  for (size_t i = 1; i < sorted.size(); ++i) {
    Triangle& triangle = triangles[sorted[i][3]];
    if (std::equal(sorted[i].begin(), sorted[i].begin() + 3, sorted[i - 1].begin()))
      triangle.b = triangle.c = triangle.a;
  }
}

/// Twice the triangle's area long.
Vec3d area_normal(const Solid& solid, const Triangle& t) {
  const Vec3d a = solid.vertices[t.a].position;
  return cross(Vec3d(solid.vertices[t.b].position) - a, Vec3d(solid.vertices[t.c].position) - a);
}

void turn_over(Solid& solid, size_t triangle) {
  std::swap(solid.triangles[triangle].b, solid.triangles[triangle].c);
  if (triangle < solid.reversed.size()) solid.reversed[triangle].flip();
}

void wind_alike(Solid& solid) {
  // Member 2i is triangle i's front and 2i + 1 its back. Each set is one side of a sheet.
  const auto count = static_cast<uint32_t>(solid.triangles.size());
  DisjointSets sides(2 * size_t{count});
  for_each_shared_edge(solid.triangles, [&](std::span<const Edge> edges) {
    if (edges.size() != 2) return;
    const uint32_t front = 2 * edges[0].triangle;
    const uint32_t next = 2 * edges[1].triangle + (edges[0].rising == edges[1].rising ? 1 : 0);
    // A Möbius strip has to disagree somewhere.
    if (sides.find(front) == sides.find(next ^ 1U)) return;
    sides.join(front, next);
    sides.join(front + 1, next ^ 1U);
  });
  std::vector<double> front_area(2 * size_t{count}, 0);
  for (uint32_t i = 0; i < count; ++i)
    front_area[sides.find(2 * i)] += length(area_normal(solid, solid.triangles[i]));
  const auto rank = [&](uint32_t side) {
    return std::pair(front_area[sides.find(side)], sides.find(side));
  };
  for (uint32_t i = 0; i < count; ++i) {
    if (rank(2 * i) < rank(2 * i + 1)) turn_over(solid, i);
  }
}

void cap_holes(Solid& solid) {
  std::vector<std::pair<uint32_t, uint32_t>> rim;
  DisjointSets holes(solid.vertices.size());
  for_each_shared_edge(solid.triangles, [&](std::span<const Edge> edges) {
    const int64_t excess = 2 * std::ranges::count_if(edges, &Edge::rising) - std::ssize(edges);
    if (excess != 0) holes.join(edges[0].low, edges[0].high);
    rim.insert(rim.end(), std::abs(excess),
               excess > 0 ? std::pair(edges[0].high, edges[0].low)
                          : std::pair(edges[0].low, edges[0].high));
  });
  std::map<uint32_t, Vec4<double>> sums;
  for (const auto& [from, to] : rim) {
    sums.try_emplace(holes.find(from), 0).first->second +=
        Vec4<double>(solid.vertices[from].position, 1);
  }
  std::map<uint32_t, uint32_t> centers;
  for (const auto& [hole, sum] : sums) {
    centers[hole] = static_cast<uint32_t>(solid.vertices.size());
    solid.vertices.push_back({Vec3d(sum) / sum.w, 0, Vec3f(0), 0});
  }
  for (const auto& [from, to] : rim)
    solid.triangles.push_back({from, to, centers[holes.find(from)], 0});
}

}  // namespace

WeldedMesh weld(const std::vector<Vertex>& vertices, const std::vector<Triangle>& triangles) {
  std::vector<Vec3f> positions;
  std::vector<uint32_t> corners;
  for (const Vertex& vertex : vertices) positions.push_back(vertex.position);
  for (const Triangle& t : triangles) corners.insert(corners.end(), {t.a, t.b, t.c});
  return {positions, corners};
}

Solid make_solid(const std::vector<Vertex>& vertices, const std::vector<Triangle>& triangles) {
  const WeldedMesh welded = weld(vertices, triangles);
  Solid solid{std::vector<Vertex>(welded.point_count()), {}, std::vector<bool>(triangles.size())};
  for (uint32_t corner = 0; corner < welded.corner_count(); ++corner) {
    solid.vertices[welded.point_of(corner)].position = welded.position(corner);
    if (corner % 3 > 0) continue;
    solid.triangles.push_back(
        {welded.point_of(corner), welded.point_of(corner + 1), welded.point_of(corner + 2), 0});
  }
  flatten_repeats(solid.triangles);
  wind_alike(solid);
  cap_holes(solid);

  // A flat sheet's volume is only rounding, and it keeps its front.
  double volume = 0;
  double area = 0;
  for (const Triangle& t : solid.triangles) {
    volume += dot(area_normal(solid, t), Vec3d(solid.vertices[t.a].position));
    area += length(area_normal(solid, t));
  }
  for (size_t i = 0; volume < -1e-5 * area && i < solid.triangles.size(); ++i) turn_over(solid, i);
  return solid;
}

GrownSolid grow(const Solid& solid, float distance) {
  const WeldedMesh welded = weld(solid.vertices, solid.triangles);
  std::vector<Vec3f> moved = welded.corner_normals(NormalMode::kSmooth);
  for (uint32_t i = 0; i < moved.size(); ++i) moved[i] = welded.position(i) + moved[i] * distance;
  std::vector<uint32_t> corners(moved.size());
  std::iota(corners.begin(), corners.end(), 0);

  GrownSolid result{build_clusters({moved, corners}), {}, {}};
  for (const uint32_t triangle : result.clusters.order) {
    const uint32_t a = 3 * triangle;
    result.grown.push_back({moved[a], moved[a + 1], moved[a + 2]});
    result.original.push_back({welded.position(a), welded.position(a + 1), welded.position(a + 2)});
  }
  return result;
}

}  // namespace shadekiln
