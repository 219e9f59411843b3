// What depends on where a frame's camera is.
#pragma once

#include "host/scene/scene.h"
#include "kernels/scene/batch_view.h"

namespace shadekiln {

/// A camera's maps, worked out in f64 so that a scene far from the origin loses nothing.
class Projection {
 public:
  explicit Projection(const Camera& camera)
      : position_(camera.position), orthographic_(camera.lens.orthographic) {
    const Lens& lens = camera.lens;
    const Vec2d center = lens.center * double{kSubpixels};
    const Vec2d shift = orthographic_ ? Vec2d(0) : center;
    const glm::dmat3 intrinsics({lens.focal.x * kSubpixels, 0, 0},
                                {lens.skew * kSubpixels, lens.focal.y * kSubpixels, 0}, {shift, 1});
    to_screen_ = intrinsics * inverse(camera.axes);
    screen_offset_ = {center - shift, 0};
    from_screen_ = inverse(to_screen_);
    eye_ = -(from_screen_ * screen_offset_);
  }

  /// In a space whose origin is at `origin` and whose directions are `to_local` times the world's.
  [[nodiscard]] CameraRays rays(const glm::dmat3& to_local, const Vec3d& origin) const {
    const glm::dmat3 m = to_local * from_screen_;
    return {to_local * (position_ - origin + eye_), m[0], m[1], m[2]};
  }

  [[nodiscard]] Draw draw(const Placement& object, uint32_t frame) const {
    const glm::dmat3 linear = to_screen_ * glm::dmat3(object.to_world);
    const Vec3d offset = to_screen_ * (object.to_world[3] - position_) + screen_offset_;
    Draw result{};
    for (int row = 0; row < 3; ++row) {
      result.precise_to_screen[row] = {linear[0][row], linear[1][row], linear[2][row], offset[row]};
      result.to_screen[row] = result.precise_to_screen[row];
    }
    result.object_rays = rays(object.to_object, object.to_world[3]);
    result.frame = frame;
    result.first_triangle = object.first_triangle;
    result.mirrored = object.mirrored;
    result.orthographic = orthographic_;
    result.single_sided = object.single_sided;
    return result;
  }

 private:
  Vec3d position_;
  bool orthographic_;
  glm::dmat3 to_screen_;
  Vec3d screen_offset_;
  glm::dmat3 from_screen_;
  Vec3d eye_;  ///< From the camera's position to where the ray through the image's corner starts.
};

/// `camera` is already moved by the scene's origin.
inline Light place_light(const SceneLight& light, const Camera& camera, const Vec3d& origin) {
  const LightSpec& spec = light.spec;
  const bool directional = spec.type == LightType::kDirectional;
  Vec3d place = directional ? spec.place : spec.place - origin;
  glm::dmat3 axes = spec.axes;
  if (spec.follows_camera) {
    const glm::dmat3 to_world(camera.axes[0], -camera.axes[1], -camera.axes[2]);
    place = directional ? unit(to_world * spec.place) : to_world * spec.place + camera.position;
    axes = to_world * axes;
  }
  return {place,
          spec.type,
          spec.power,
          static_cast<float>(spec.size),
          axes,
          static_cast<float>(spec.inner_cosine),
          static_cast<float>(spec.outer_cosine),
          light.map};
}

inline ObjectLight in_space_of(const Placement& object, const Light& light) {
  if (light.type == LightType::kDirectional)
    return {unit(object.to_object * Vec3d(light.place)), light.type, light.power};
  return {object.to_object * (Vec3d(light.place) - object.to_world[3]), light.type,
          Vec3d(light.power) * dot(object.to_object[0], object.to_object[0])};
}

}  // namespace shadekiln
