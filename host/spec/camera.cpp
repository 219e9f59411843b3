#include "host/spec/camera.h"

#include <algorithm>
#include <numbers>

namespace shadekiln {

glm::dmat3 axes_facing(const Vec3d& forward, const Vec3d& up) {
  Vec3d right = cross(forward, up);
  if (length(right) < 1e-9) {
    const Vec3d towards_front = std::abs(up.z) < 0.9 ? Vec3d(0, 0, 1) : Vec3d(0, -1, 0);
    right = cross(up, towards_front);
  }
  right = normalize(right);
  return {right, cross(forward, right), forward};
}

glm::dmat3 rotation_from_degrees(const Vec3d& degrees) {
  glm::dmat3 rotation(1);
  for (int axis = 0; axis < 3; ++axis) {
    const double half_turns = std::fmod(degrees[axis], 360) / 180;
    const int a = (axis + 1) % 3;
    const int b = (axis + 2) % 3;
    glm::dmat3 step(1);
    step[a][a] = step[b][b] = cos_pi(half_turns);
    step[a][b] = sin_pi(half_turns);
    step[b][a] = -step[a][b];
    rotation = step * rotation;
  }
  return rotation;
}

Vec3d direction_from_angles(double azimuth, double elevation) {
  const double around = std::fmod(azimuth, 360) / 180;
  const double above = elevation / 180;
  return {sin_pi(around) * cos_pi(above), sin_pi(above), cos_pi(around) * cos_pi(above)};
}

Vec3d direction_at(double y, double turns) {
  const double angle = 2 * kPi * (turns - std::floor(turns));
  const double radius = std::sqrt(1 - y * y);
  return {radius * std::sin(angle), y, radius * std::cos(angle)};
}

Vec3d spiral_direction(uint32_t index, uint32_t count, double lowest_y, double highest_y) {
  return direction_at(highest_y + (lowest_y - highest_y) * (index + 0.5) / count,
                      index * (2 - std::numbers::phi));
}

void CameraSet::add(uint32_t count, std::function<Camera(uint32_t)> make) {
  const uint64_t first = size();
  if (!entries_) entries_ = std::make_shared<std::vector<Entry>>();
  entries_->push_back({first, first + count, std::move(make)});
}

Camera CameraSet::at(uint64_t view) const {
  const Entry& entry = *std::ranges::upper_bound(*entries_, view, {}, &Entry::end);
  return entry.make(static_cast<uint32_t>(view - entry.first));
}

}  // namespace shadekiln
