#include "host/assets/mesh/welded_mesh.h"

#include <tbb/parallel_for.h>
#include <tbb/parallel_sort.h>

#include <algorithm>
#include <numeric>

namespace shadekiln {
namespace {

/// Just under the 45 degrees of a chamfer.
const double kCreaseCosine = std::cos(44 * kPi / 180);
/// Past this many faces at one point, each looks only at its neighbours in the file.
constexpr size_t kMaxFacesCompared = 64;

struct Face {
  Vec3d normal;
  double angle;
};

Vec3d weighted_sum(std::span<const Face> faces, const Vec3d& own, double least_cosine) {
  Vec3d sum(0);
  for (const Face& face : faces) {
    if (dot(face.normal, own) >= least_cosine) sum += face.normal * face.angle;
  }
  return sum;
}

}  // namespace

WeldedMesh::WeldedMesh(const std::vector<Vec3f>& positions,
                       const std::vector<uint32_t>& corner_positions) {
  std::vector<uint32_t> order(positions.size());
  std::iota(order.begin(), order.end(), 0);
  tbb::parallel_sort(order, [&](uint32_t a, uint32_t b) {
    return std::tie(positions[a].x, positions[a].y, positions[a].z, a) <
           std::tie(positions[b].x, positions[b].y, positions[b].z, b);
  });
  std::vector<uint32_t> point_of_position(positions.size());
  for (const uint32_t i : order) {
    if (points_.empty() || points_.back() != positions[i]) points_.push_back(positions[i]);
    point_of_position[i] = point_count() - 1;
  }

  starts_.assign(points_.size() + 1, 0);
  corner_points_.reserve(corner_positions.size());
  for (const uint32_t position : corner_positions)
    ++starts_[corner_points_.emplace_back(point_of_position[position])];
  std::inclusive_scan(starts_.begin(), starts_.end(), starts_.begin());
  // One spare, so that a last point with no corners still has an address.
  corners_by_point_.resize(corner_points_.size() + 1);
  for (uint32_t corner = corner_count(); corner-- > 0;)
    corners_by_point_[--starts_[point_of(corner)]] = corner;
}

double WeldedMesh::angle(uint32_t corner) const {
  const Vec3d a = edge(corner, 1);
  const Vec3d b = edge(corner, 2);
  return std::atan2(length(cross(a, b)), dot(a, b));
}

std::vector<Vec3f> WeldedMesh::corner_normals(NormalMode mode) const {
  std::vector<Vec3f> normals(corner_count(), Vec3f(0));
  if (mode == NormalMode::kFlat) return normals;
  tbb::parallel_for(tbb::blocked_range<uint32_t>(0, point_count()), [&](const auto& points) {
    std::vector<Face> faces;
    for (uint32_t point = points.begin(); point < points.end(); ++point) {
      const std::span<const uint32_t> corners = corners_at(point);
      faces.clear();
      for (const uint32_t corner : corners)
        faces.push_back({unit(cross(edge(corner, 1), edge(corner, 2))), angle(corner)});
      const Vec3d all = weighted_sum(faces, Vec3d(0), 0);
      // The two sides of a doubled sheet cancel; each then keeps to its own side.
      const bool shared = mode == NormalMode::kSmooth && length(all) > 1e-3;
      for (size_t i = 0; i < faces.size(); ++i) {
        const size_t count = std::min(faces.size(), kMaxFacesCompared);
        const auto nearby = std::span(faces).subspan(
            std::min(i - std::min(i, count / 2), faces.size() - count), count);
        const double least_cosine = mode == NormalMode::kSmooth ? 0 : kCreaseCosine;
        normals[corners[i]] =
            unit(shared ? all : weighted_sum(nearby, faces[i].normal, least_cosine));
      }
    }
  });
  return normals;
}

}  // namespace shadekiln
