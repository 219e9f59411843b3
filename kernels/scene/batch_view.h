// Many frames for one launch, each with its own camera, lights, materials and meshes.
#pragma once

#include "kernels/geometry/mesh_view.h"
#include "kernels/geometry/ray.h"
#include "kernels/material/material.h"
#include "kernels/math/random.h"
#include "kernels/scene/bvh_view.h"
#include "kernels/scene/interior.h"
#include "kernels/scene/light.h"

namespace shadekiln {

/// Positions on the image count 1/256ths of a pixel from its top left corner.
inline constexpr int kSubpixelBits = 8;
inline constexpr int kSubpixels = 1 << kSubpixelBits;

/// A camera's rays, in world space or an object's. Each advances one unit of depth per unit of t.
struct alignas(16) CameraRays {
  Vec3f eye;
  Vec3f per_x;  ///< The change per subpixel: of the direction, or of an orthographic ray's origin
  Vec3f per_y;
  Vec3f corner;  ///< The direction at the image's top left corner

  [[nodiscard]] SK_HD Ray through(const Vec2f& position, bool orthographic) const {
    const Vec3f across = per_x * position.x + per_y * position.y;
    return orthographic ? Ray{eye + across, corner} : Ray{eye, corner + across};
  }
};

/// A mesh placed in a scene. All the scene's frames share it.
struct alignas(16) Instance {
  MeshView mesh;
  glm::mat4x3 to_world;
  glm::mat3 normal_to_world;  ///< Scaled so that its largest entry is 1.
  uint32_t id;
  const Material* materials;
  uint32_t first_triangle;  ///< Triangles are numbered through the whole scene.
  bool mirrored;            ///< Its transform reverses winding.
};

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
  bool has_soft_light;              ///< A ray that a model draws could meet a light.
  bool has_soft_light_in_the_open;  ///< It could do so without meeting a surface.
  bool has_cutouts;                 ///< Some material is not opaque.
  bool has_single_sided;
  uint32_t seed;
  uint32_t emitter_count;
  SceneBvh bvh;  ///< Set only if the batch traces rays.
  const Emitter* emitters;
  const float* emitter_cdf;
  const GlowBox* glow_boxes;
  uint32_t glow_box_count;
  SceneBvh glow_bvh;          ///< Of the emitters' triangles alone. Set only without bounces.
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

struct BatchView {
  const Frame* frames;
  uint32_t frame_count;
  Vec2i size;  ///< Of every image, in pixels.

  [[nodiscard]] SK_HD size_t pixel_index(uint32_t frame, const Vec2i& pixel) const {
    return size_t{frame} * static_cast<uint32_t>(size.x * size.y) +
           static_cast<uint32_t>(pixel.y * size.x + pixel.x);
  }
};

}  // namespace shadekiln
