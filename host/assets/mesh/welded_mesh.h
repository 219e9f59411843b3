// Triangles joined wherever their corners coincide, whatever the file's own indices say.
#pragma once

#include <span>
#include <vector>

#include "host/spec/shape.h"
#include "kernels/math/vector.h"

namespace shadekiln {

/// Corner c belongs to triangle c / 3.
class WeldedMesh {
 public:
  WeldedMesh(const std::vector<Vec3f>& positions, const std::vector<uint32_t>& corner_positions);

  [[nodiscard]] uint32_t point_count() const { return static_cast<uint32_t>(points_.size()); }
  [[nodiscard]] uint32_t corner_count() const {
    return static_cast<uint32_t>(corner_points_.size());
  }
  [[nodiscard]] uint32_t point_of(uint32_t corner) const { return corner_points_[corner]; }
  [[nodiscard]] const Vec3f& position(uint32_t corner) const { return points_[point_of(corner)]; }

  /// The corners that meet at a point.
  [[nodiscard]] std::span<const uint32_t> corners_at(uint32_t point) const {
    return {&corners_by_point_[starts_[point]], starts_[point + 1] - starts_[point]};
  }

  /// The corner `steps` further round the same triangle.
  static uint32_t next(uint32_t corner, uint32_t steps) {
    return corner - corner % 3 + (corner + steps) % 3;
  }

  /// From a corner to the one `steps` further round.
  [[nodiscard]] Vec3d edge(uint32_t corner, uint32_t steps) const {
    return Vec3d(position(next(corner, steps))) - Vec3d(position(corner));
  }

  /// In radians.
  [[nodiscard]] double angle(uint32_t corner) const;

  /// One for each corner, weighted by angle. kAuto leaves edges sharp where faces meet steeply.
  [[nodiscard]] std::vector<Vec3f> corner_normals(NormalMode mode) const;

 private:
  std::vector<Vec3f> points_;
  std::vector<uint32_t> corner_points_;
  std::vector<uint32_t> starts_;
  std::vector<uint32_t> corners_by_point_;
};

}  // namespace shadekiln
