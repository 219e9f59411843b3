// What the integrator's stages hand to each other. Each is a whole number of 16-byte words.
#pragma once

#include "kernels/camera/ray_cone.h"
#include "kernels/geometry/ray_origin.h"
#include "kernels/material/material.h"
#include "kernels/math/sobol.h"

namespace shadekiln {

/// Which sample a path belongs to, and what is known of the path.
struct PathId {
  // Rare values are kept by slot, and these flags say so.
  static constexpr uint32_t kInMedium = 1U << 31U;
  static constexpr uint32_t kWeighsLightsApart = 1U << 30U;

  uint32_t slot;
  uint32_t pixel_key;
  uint32_t sample_and_flags;

  [[nodiscard]] SK_HD bool has(uint32_t flag) const { return (sample_and_flags & flag) != 0; }
  SK_HD void set(uint32_t flag, bool on) {
    sample_and_flags = on ? sample_and_flags | flag : sample_and_flags & ~flag;
  }
  [[nodiscard]] SK_HD uint32_t sample() const { return sample_and_flags & 0xffffffU; }
};

/// Where a ray is traced. A frame's number takes 16 bits, as a grid's depth does.
struct RayScope {
  static constexpr uint32_t kNothingSkipped = 0x7fff;

  uint32_t frame : 16;
  uint32_t skipped_instance : 15 = kNothingSkipped;  ///< A convex one that the ray leaves
  uint32_t is_endless : 1 = 1;

  [[nodiscard]] SK_HD int skipped() const {
    return skipped_instance == kNothingSkipped ? kNoInstance : static_cast<int>(skipped_instance);
  }
};

/// A ray that a model drew.
struct alignas(16) PathRay {
  Vec3f origin;
  float from;
  Vec3f direction;  ///< Of unit length
  RayScope scope;
  Rgbf throughput;
  RayCone cone;
  PathId path;
  float pdf;  ///< 0 if there was no choice

  [[nodiscard]] SK_HD RayQuery query() const { return {{origin, direction}, from}; }
};

/// For a ray whose weight for the lights that it meets is not its throughput.
struct alignas(16) LightWeights {
  Rgbf weight;
  float occlusion;  ///< A further factor on environments
};

struct alignas(16) PathHit {
  float t;
  uint32_t instance_and_front;
  uint32_t triangle;
  uint32_t ray;  ///< Its position in the wave's rays

  SK_HD static PathHit of(const RayHit& hit, uint32_t ray) {
    return {hit.t, static_cast<uint32_t>(hit.instance) << 1U | (hit.front ? 1U : 0U), hit.triangle,
            ray};
  }
  [[nodiscard]] SK_HD RayHit hit() const {
    return {t, static_cast<int>(instance_and_front >> 1U), triangle,
            (instance_and_front & 1U) != 0};
  }
};

/// A point of a path, ready for its model. The values of its textures lie in planes beside it.
struct alignas(16) ShadingPoint {
  Vec3f position;
  float clearance;
  Vec3f normal;
  PackedDirection face_normal;
  Vec3f to_viewer;
  alignas(16) Rgbf throughput;
  RayCone cone;
  PathId path;
  uint16_t frame;
  uint16_t
      convex_instance;  ///< Its own, if no ray that leaves upwards can meet that; see RayScope.
  const Material* material;
  BFloat16 lift[3];
  bool front;
  bool is_lit;  ///< False if its direct light is already counted

  SK_HD void place(const RayOrigin& origin) {
    position = origin.position;
    clearance = origin.clearance;
    face_normal = PackedDirection::of(origin.face_normal);
    for (int axis = 0; axis < 3; ++axis) lift[axis] = BFloat16::of(origin.lift[axis]);
    front = origin.front;
  }

  [[nodiscard]] SK_HD RayOrigin ray_origin(int instance = kNoInstance) const {
    return {position,
            clearance,
            {lift[0].value(), lift[1].value(), lift[2].value()},
            face_normal.value(),
            instance,
            front};
  }
};

/// An entry of a model's queue.
struct alignas(8) ShadingTask {
  uint32_t point;
  uint32_t light_samples;  ///< A bit for each that brings light
};

/// A sample of a light, before the model has had its say. Two flags travel as signs.
struct alignas(16) IncidentLight {
  Vec3f direction;
  float signed_distance;
  Rgbf estimate;     ///< Radiance, over the density of choosing the light and then the direction
  float signed_pdf;  ///< Of the direction alone

  [[nodiscard]] SK_HD float distance() const { return abs(signed_distance); }
  [[nodiscard]] SK_HD float pdf() const { return abs(signed_pdf); }
  [[nodiscard]] SK_HD bool is_from_a_surface() const { return std::signbit(signed_distance); }
  [[nodiscard]] SK_HD bool casts_shadows() const { return !std::signbit(signed_pdf); }
};

struct alignas(16) ShadowRay {
  Vec3f origin;
  float from;
  Vec3f direction;
  RayScope scope;
  Rgbf light;  ///< What the sample gains if it gets through
  uint32_t slot : 31;
  uint32_t is_direct : 1;  ///< Which of the sample's slots gains it

  [[nodiscard]] SK_HD RayQuery query() const {
    return {{origin, direction}, from, scope.is_endless != 0 ? FLT_MAX : RayOrigin::kShortOfLight};
  }
};

/// A ray that starts below its surface's horizon, and counts only from where it leaves the object.
struct alignas(16) InnerRay {
  static constexpr uint32_t kPathRay = UINT32_MAX;

  uint32_t queue;  ///< That of a light sample's shadow rays, or kPathRay
  uint32_t position;
  uint32_t point;  ///< The one that it starts from
};

}  // namespace shadekiln
