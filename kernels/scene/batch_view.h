// Many frames for one launch, each with its own camera, lights, materials and meshes.
#pragma once

#include "kernels/camera/camera_rays.h"
#include "kernels/material/material.h"
#include "kernels/math/random.h"
#include "kernels/scene/bvh_view.h"
#include "kernels/scene/interior.h"
#include "kernels/scene/light.h"

namespace shadekiln {

/// An instance as one frame's camera sees it.
struct alignas(16) Draw {
  /// Rows of the map from object space to (x w, y w, depth): subpixels, with w = depth in
  /// perspective and 1 otherwise.
  Vec4f to_screen[3];
  CameraRays object_rays;
  Vec4<double> precise_to_screen[3];  ///< For triangles that need clipping.
  const ObjectLight* lights;          ///< Only for plain shading
  uint32_t frame;
  uint32_t instance;
  uint32_t first_triangle;
  bool mirrored;
  bool orthographic;
  bool single_sided;  ///< All of its materials are.
};

struct alignas(16) Frame {
  CameraRays rays;
  const Instance* instances;
  const Draw* draws;  ///< One for each instance.
  const Light* lights;
  uint32_t instance_count;
  uint32_t light_count;
  bool orthographic;
  bool has_soft_light;  ///< A ray that a model draws could meet a light.
  bool has_single_sided;
  bool shows_nothing_without_rays;  ///< Some material has an interior, or catches shadows.
  uint32_t seed;
  uint32_t emitter_count;
  SceneBvh bvh;  ///< Set only if the batch traces rays.
  const Emitter* emitters;
  const float* emitter_cdf;
  /// Of the emitters' triangles alone. It has instances only if they are the one soft light.
  SceneBvh emitter_bvh;
  LightTree light_tree;       ///< Set only for the wavefront integrator
  const Interior* interiors;  ///< One for each instance, if anything looks inside one.
  glm::mat3 camera_axes;      ///< Right, up, and towards the viewer
  Vec3f origin;               ///< Of the frame's space, in the job's world
  /// The first frame of the batch that sees just what this one does. Only that one is searched.
  uint32_t same_view_as;
};

/// What a pixel's random numbers are drawn from.
SK_HD inline uint32_t pixel_key(const Frame& frame, const Vec2i& pixel) {
  return hash(frame.seed, static_cast<uint32_t>(pixel.y) << 16U | static_cast<uint32_t>(pixel.x));
}

/// The instance that holds a triangle number.
SK_HD inline uint32_t find_instance(const Frame& frame, uint32_t triangle) {
  uint32_t low = 0;
  for (uint32_t high = frame.instance_count; high - low > 1;) {
    const uint32_t middle = (low + high) / 2;
    if (frame.instances[middle].first_triangle <= triangle) low = middle;
    else high = middle;
  }
  return low;
}

struct BatchView {
  const Frame* frames;
  uint32_t frame_count;
  Vec2i size;  ///< Of every image, in pixels.

  [[nodiscard]] SK_HD size_t pixel_index(uint32_t frame, const Vec2i& pixel) const {
    return size_t{frame} * static_cast<uint32_t>(size.x * size.y) +
           static_cast<uint32_t>(pixel.y * size.x + pixel.x);
  }

  // The inverses, for a batch of under 2³² pixels.
  [[nodiscard]] SK_HD uint32_t frame_at(uint32_t index) const {
    return index / static_cast<uint32_t>(size.x * size.y);
  }
  [[nodiscard]] SK_HD Vec2i pixel_at(uint32_t index) const {
    const uint32_t in_frame = index % static_cast<uint32_t>(size.x * size.y);
    return {in_frame % static_cast<uint32_t>(size.x), in_frame / static_cast<uint32_t>(size.x)};
  }
};

}  // namespace shadekiln
