// Cameras, and the generators that place many of them.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "kernels/math/vector.h"

namespace shadekiln {

/// The matrix K, in pixels. An orthographic camera's focal lengths are pixels per scene unit.
struct Lens {
  Vec2d focal;
  Vec2d center;
  double skew = 0;
  bool orthographic = false;
};

struct Camera {
  Lens lens;
  glm::dmat3 axes;  ///< Columns: right, down and forward, in world space (OpenCV's axes).
  Vec3d position;
  std::optional<uint32_t>
      of_asset{};  ///< It stands for this one of the cameras in the objects' files.
};

/// The axes of a camera that faces along the unit vector `forward`. One that looks straight along
/// `up` is turned as if it had come there from the +z side.
glm::dmat3 axes_facing(const Vec3d& forward, const Vec3d& up);

/// About the world's x, then y, then z axis. Right angles are exact.
glm::dmat3 rotation_from_degrees(const Vec3d& degrees);

/// In degrees. Azimuth 0 is +z and 90 is +x.
Vec3d direction_from_angles(double azimuth, double elevation);

/// One of `count` directions spread evenly, from the top down, over the zone of the unit sphere
/// between two heights: a Fibonacci spiral.
Vec3d spiral_direction(uint32_t index, uint32_t count, double lowest_y, double highest_y);

/// At a height on the unit sphere, `turns` of a circle round from +z.
Vec3d direction_at(double y, double turns);

/// A variant's cameras. Each is made when asked for, so a million views take no memory. Copies
/// share their entries, so all of them must be added first.
class CameraSet {
 public:
  void add(uint32_t count, std::function<Camera(uint32_t)> make);
  [[nodiscard]] uint64_t size() const { return entries_ ? entries_->back().end : 0; }
  [[nodiscard]] Camera at(uint64_t view) const;

  uint32_t asset_cameras = 0;  ///< How many the objects' files must have.

 private:
  struct Entry {
    uint64_t first;
    uint64_t end;
    std::function<Camera(uint32_t)> make;
  };

  std::shared_ptr<std::vector<Entry>> entries_;
};

}  // namespace shadekiln
