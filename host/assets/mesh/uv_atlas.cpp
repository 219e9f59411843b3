#include "host/assets/mesh/uv_atlas.h"

#include "host/assets/mesh/solid.h"
#include "host/base/disjoint_sets.h"
#include "host/base/error.h"
#include "kernels/raster/large_triangle.h"

namespace shadekiln {
namespace {

Vec2f uv_of(const Vertex& vertex) { return {vertex.u, vertex.v}; }

std::vector<AtlasView::Face> find_charts(const std::vector<Vertex>& vertices,
                                         const std::vector<Triangle>& triangles) {
  const WeldedMesh welded = weld(vertices, triangles);
  DisjointSets charts(triangles.size());
  std::vector<std::tuple<float, float, uint32_t>> corners;
  for (uint32_t point = 0; point < welded.point_count(); ++point) {
    corners.clear();
    for (const uint32_t corner : welded.corners_at(point)) {
      const Triangle& t = triangles[corner / 3];
      const Vertex& vertex = vertices[std::array{t.a, t.b, t.c}[corner % 3]];
      corners.emplace_back(vertex.u, vertex.v, corner / 3);
    }
    std::ranges::sort(corners);
    for (size_t i = 1; i < corners.size(); ++i) {
      const auto [u, v, triangle] = corners[i];
      const auto [last_u, last_v, last_triangle] = corners[i - 1];
      if (u == last_u && v == last_v) charts.join(triangle, last_triangle);
    }
  }
  const std::vector<bool> reversed = make_solid(vertices, triangles).reversed;
  std::vector<AtlasView::Face> faces;
  for (uint32_t i = 0; i < triangles.size(); ++i)
    faces.push_back({charts.find(i) + 1, reversed[i] ? 1U : 0U});
  return faces;
}

ScreenPolygon on_map(const AtlasView& view, const std::array<Vec2f, 3>& uvs) {
  ScreenPolygon polygon{{}, 3, INT32_MAX, 0, {}};
  for (size_t i = 0; i < uvs.size(); ++i) {
    const Vec2f place = (uvs[i] - view.uv_origin) * view.texels_per_uv * float{kSubpixels};
    polygon.corners[i] = {nearest_integer(place.x), nearest_integer(place.y)};
    polygon.top = min(polygon.top, polygon.corners[i].y);
    polygon.bottom = max(polygon.bottom, polygon.corners[i].y);
  }
  return polygon;
}

}  // namespace

UvAtlas make_atlas(const std::vector<Vertex>& vertices, const std::vector<Triangle>& triangles,
                   int side) {
  Vec2f low(0);
  Vec2f high(1);
  for (const Vertex& vertex : vertices) {
    low = glm::min(low, uv_of(vertex));
    high = glm::max(high, uv_of(vertex));
  }
  if (max(high.x - low.x, high.y - low.y) > 1e6F)
    throw InputError("its UVs span more than a million");
  const size_t texels = static_cast<size_t>(side) * side;
  UvAtlas atlas{std::vector(texels, AtlasView::kNoTriangle),
                {},
                {nullptr, nullptr, side, low, static_cast<float>(side) / (high - low), 0}};

  const Vec2i center(kSubpixels / 2);
  size_t covered = 0;
  size_t overlaps = 0;
  double area = 0;
  for (uint32_t i = 0; i < triangles.size() && overlaps < texels; ++i) {
    const auto [a, b, c] =
        std::tie(vertices[triangles[i].a], vertices[triangles[i].b], vertices[triangles[i].c]);
    area += length(cross(Vec3d(b.position - a.position), Vec3d(c.position - a.position))) / 2;
    const ScreenPolygon polygon = on_map(atlas.view, {uv_of(a), uv_of(b), uv_of(c)});
    const int end = min(first_pixel_from(polygon.bottom, center.y), side);
    for (int y = first_pixel_from(polygon.top, center.y); y < end; ++y) {
      const Span span = polygon.span(y, center, side);
      for (int x = span.begin; x < span.end; ++x) {
        const uint32_t before =
            std::exchange(atlas.triangles[static_cast<size_t>(y) * side + x], i);
        ++(before == AtlasView::kNoTriangle ? covered : overlaps);
      }
    }
  }
  if (covered == 0) throw InputError("it has no UVs");
  // Unwrapping often leaves a few slivers folded over.
  if (overlaps > covered / 1000) throw InputError("its UVs overlap");
  atlas.view.texel_size = static_cast<float>(std::sqrt(area / static_cast<double>(covered)));
  atlas.faces = find_charts(vertices, triangles);
  return atlas;
}

}  // namespace shadekiln
