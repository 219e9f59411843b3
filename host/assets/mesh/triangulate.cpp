#include "host/assets/mesh/triangulate.h"

#include <algorithm>
#include <span>

#include "kernels/math/basis.h"

namespace shadekiln {
namespace {

/// Ear clipping takes time with the square of this, or worse.
constexpr size_t kMaxConcaveCorners = 4096;

struct PlanarCorner {
  Vec2d point;
  Corner corner;
};

double turn(const Vec2d& a, const Vec2d& b, const Vec2d& c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

/// Counter-clockwise in the plane that fits the polygon best.
std::vector<PlanarCorner> flatten(std::span<const Corner> corners,
                                  const std::vector<Vec3d>& positions) {
  const auto offset = [&](size_t i) {
    return positions[corners[i].position] - positions[corners[0].position];
  };
  Vec3d area(0);
  for (size_t i = 2; i < corners.size(); ++i) area += cross(offset(i - 1), offset(i));
  const auto basis = Basis<double>::about(unit(area));
  std::vector<PlanarCorner> ring;
  ring.reserve(corners.size());
  for (size_t i = 0; i < corners.size(); ++i)
    ring.push_back({Vec2d(basis.to_local(offset(i))), corners[i]});
  return ring;
}

std::array<Vec2d, 3> ear_at(const std::vector<PlanarCorner>& ring, size_t i) {
  return {ring[(i + ring.size() - 1) % ring.size()].point, ring[i].point,
          ring[(i + 1) % ring.size()].point};
}

bool is_convex(const std::vector<PlanarCorner>& ring) {
  for (size_t i = 0; i < ring.size(); ++i) {
    const auto [a, b, c] = ear_at(ring, i);
    // A repeated corner can hide a turn.
    if (turn(a, b, c) < 0 || (a == b && ring.size() <= kMaxConcaveCorners)) return false;
  }
  return true;
}

bool is_ear(const std::vector<PlanarCorner>& ring, size_t i) {
  const std::array<Vec2d, 3> ear = ear_at(ring, i);
  if (ear[0] == ear[1] || ear[1] == ear[2]) return true;
  if (turn(ear[0], ear[1], ear[2]) <= 0) return false;
  // Corners that repeat the ear's own are the ends of a bridge to a hole.
  return std::ranges::none_of(ring, [&](const PlanarCorner& other) {
    const Vec2d p = other.point;
    return turn(ear[0], ear[1], p) >= 0 && turn(ear[1], ear[2], p) >= 0 &&
           turn(ear[2], ear[0], p) >= 0 && std::ranges::count(ear, p) == 0;
  });
}

/// Stops when no ear is left, which happens early only if the outline crosses itself.
void clip_ears(std::vector<PlanarCorner>& ring, std::vector<Corner>& triangles) {
  for (size_t i = 0, tried = 0; ring.size() > 3 && tried < ring.size(); i %= ring.size()) {
    if (!is_ear(ring, i)) {
      ++i;
      ++tried;
      continue;
    }
    for (const size_t step : {ring.size() - 1, size_t{0}, size_t{1}})
      triangles.push_back(ring[(i + step) % ring.size()].corner);
    ring.erase(ring.begin() + static_cast<ptrdiff_t>(i));
    tried = 0;
  }
}

void split_polygon(std::span<const Corner> corners, const std::vector<Vec3d>& positions,
                   std::vector<Corner>& triangles) {
  if (corners.size() == 3) {
    triangles.insert(triangles.end(), corners.begin(), corners.end());
    return;
  }
  std::vector<PlanarCorner> ring = flatten(corners, positions);
  if (!is_convex(ring)) {
    if (ring.size() > kMaxConcaveCorners) {
      throw InputError("a concave polygon has {} corners; the limit is {}", ring.size(),
                       kMaxConcaveCorners);
    }
    clip_ears(ring, triangles);
  }
  for (size_t i = 2; i < ring.size(); ++i)
    triangles.insert(triangles.end(), {ring[0].corner, ring[i - 1].corner, ring[i].corner});
}

}  // namespace

void triangulate(MeshSource& mesh) {
  if (mesh.corners.size() == 3 * mesh.polygons.size()) return;
  std::vector<Corner> corners;
  std::vector<Polygon> triangles;
  std::span<const Corner> rest = mesh.corners;
  for (const Polygon& polygon : mesh.polygons) {
    split_polygon(rest.first(polygon.corner_count), mesh.positions, corners);
    triangles.resize(corners.size() / 3, {3, polygon.material});
    rest = rest.subspan(polygon.corner_count);
  }
  mesh.corners = std::move(corners);
  mesh.polygons = std::move(triangles);
}

}  // namespace shadekiln
