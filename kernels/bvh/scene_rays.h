// Rays that leave a surface, in a scene that may have holes and single-sided faces.
//
// A single-sided surface blocks light from both sides. But where the camera sees a point through
// the back of one, such surfaces do not shade that point: a room seen through its wall would be
// black. So a search has legs, and the rare one that only such faces stop looks back to the camera.
//
// Each search is `begin`, then `start_leg` and a traversal for as long as `needs_another_leg`.
// `Cutouts` says whether any material may be less than opaque.
#pragma once

#include "kernels/bvh/traverse.h"
#include "kernels/geometry/ray_origin.h"
#include "kernels/material/opacity.h"
#include "kernels/scene/batch_view.h"

namespace shadekiln {

SK_HD inline const Material& material_of(const Frame* frame, const Candidate& candidate) {
  return frame->instances[candidate.hit.instance].materials[candidate.triangle.material];
}

/// Whether it is on the front of a single-sided surface whose back is towards the camera.
SK_HD inline bool is_culled(const Frame* frame, const Candidate& candidate) {
  if (!candidate.hit.front || !material_of(frame, candidate).single_sided) return false;
  const BvhTriangle& t = candidate.triangle;
  const CameraRays camera = load(&frame->draws[candidate.hit.instance].object_rays);
  return ordered_dot(ordered_cross(t.b - t.a, t.c - t.a),
                     frame->orthographic ? camera.corner : t.a - camera.eye) > 0;
}

SK_HD inline RayQuery back_to_camera(const Frame* frame, const Vec3f& point) {
  const CameraRays camera = load(&frame->rays);
  const Vec3f to_eye = camera.eye - point;
  return {
      {point, frame->orthographic ? camera.corner * ordered_dot(to_eye, camera.corner) : to_eye},
      0,
      1};
}

template <bool Cutouts>
SK_HD inline float opacity_of(const Frame* frame, const Candidate& candidate) {
  if (!Cutouts || material_of(frame, candidate).opaque) return 1;
  return opacity_along(frame->instances + candidate.hit.instance, candidate.hit.triangle,
                       candidate.object_ray);
}

/// The share of light that gets along a ray.
template <bool Cutouts>
class ShadowSearch {
 public:
  Traversal<ChildOrder::kAny> traversal;

  SK_HD explicit ShadowSearch(TraversalStack& stack) : traversal(stack) {}

  SK_HD void begin(const Frame* frame, bool from_camera_point) {
    frame_ = frame;
    leg_ = from_camera_point && frame->has_single_sided ? Leg::kSortingFaces : Leg::kPlain;
    transmittance_ = through_culled_ = 1;
  }

  SK_HD void start_leg(const RayQuery& query, int ignored_instance = kNoInstance) {
    const bool back = leg_ == Leg::kBack;
    traversal.start(&frame_->bvh, back ? back_to_camera(frame_, query.ray.origin) : query,
                    back ? kNoInstance : ignored_instance);
  }

  SK_HD void on_hit(const Candidate& candidate) {
    const bool culled = leg_ != Leg::kPlain && is_culled(frame_, candidate);
    if (leg_ == Leg::kBack) {
      if (!culled) return;
      through_culled_ = 1;
      traversal.stop();
      return;
    }
    // A ray that enters a closed mesh soon meets its far side, which settles it.
    const float passes = 1 - opacity_of<Cutouts>(frame_, candidate);
    through_culled_ *= culled ? passes : 1;
    transmittance_ *= culled ? 1 : passes;
    if (transmittance_ == 0) traversal.stop();
  }

  SK_HD bool needs_another_leg() {
    if (leg_ != Leg::kSortingFaces || transmittance_ == 0 || through_culled_ == 1) return false;
    leg_ = Leg::kBack;
    return true;
  }

  [[nodiscard]] SK_HD float transmittance() const { return transmittance_ * through_culled_; }

 private:
  enum class Leg : uint8_t { kPlain, kSortingFaces, kBack };

  const Frame* frame_ = nullptr;
  Leg leg_ = Leg::kPlain;
  float transmittance_ = 1;  ///< Of all but the culled faces
  float through_culled_ = 1;
};

/// The nearest surface that stops a ray.
template <bool Cutouts>
class HitSearch {
 public:
  Traversal<ChildOrder::kFrontToBack> traversal;

  SK_HD explicit HitSearch(TraversalStack& stack) : traversal(stack) {}

  /// With `only_for_lights`, a ray that can meet no light is given up, and counts as a miss.
  SK_HD void begin(const Frame* frame, bool from_camera_point, bool only_for_lights) {
    frame_ = frame;
    minds_culling_ = from_camera_point && frame->has_single_sided;
    leg_ = only_for_lights && frame->emitter_bvh.instance_count > 0 ? Leg::kEmitters : Leg::kScene;
    next_leg_ = Leg::kNone;
    nearest_ = {};
  }

  SK_HD void start_leg(const RayQuery& query, int ignored_instance) {
    if (leg_ == Leg::kPastCulled) nearest_ = {};
    const bool back = leg_ == Leg::kBack;
    const bool emitters = leg_ == Leg::kEmitters;
    traversal.start(emitters ? &frame_->emitter_bvh : &frame_->bvh,
                    back ? back_to_camera(frame_, query.ray.origin) : query,
                    back || emitters ? kNoInstance : ignored_instance);
  }

  SK_HD void on_hit(const Candidate& candidate) {
    const bool culled = minds_culling_ && leg_ != Leg::kEmitters && is_culled(frame_, candidate);
    if (leg_ == Leg::kEmitters || (leg_ == Leg::kBack && culled)) {
      next_leg_ = leg_ == Leg::kEmitters ? Leg::kScene : Leg::kPastCulled;
      traversal.stop();
    } else if (leg_ != Leg::kBack && !(leg_ == Leg::kPastCulled && culled) &&
               is_nearer(candidate.hit, nearest_) && stops(candidate)) {
      nearest_ = candidate.hit;
      next_leg_ = culled ? Leg::kBack : Leg::kNone;
      traversal.shorten(nearest_.t);
    }
  }

  SK_HD bool needs_another_leg() {
    leg_ = next_leg_;
    next_leg_ = Leg::kNone;
    return leg_ != Leg::kNone;
  }

  [[nodiscard]] SK_HD const RayHit& nearest() const { return nearest_; }

 private:
  /// The emitters' own tree is small, and nearly every ray misses it.
  enum class Leg : uint8_t { kNone, kEmitters, kScene, kBack, kPastCulled };

  /// The ray's own digits decide whether it gets through a surface that blends.
  [[nodiscard]] SK_HD bool stops(const Candidate& candidate) const {
    if (!Cutouts) return true;
    const auto digits = [](const Vec3f& v) {
      return bit_cast<uint32_t>(v.x) + 3 * bit_cast<uint32_t>(v.y) + 5 * bit_cast<uint32_t>(v.z);
    };
    const uint32_t key = hash(digits(candidate.object_ray.origin) + candidate.hit.triangle +
                                  (candidate.hit.instance << 20U),
                              digits(candidate.object_ray.direction));
    return opacity_of<Cutouts>(frame_, candidate) > to_unit_interval(key);
  }

  const Frame* frame_ = nullptr;
  bool minds_culling_ = false;
  Leg leg_ = Leg::kNone;
  Leg next_leg_ = Leg::kNone;
  RayHit nearest_;
};

/// A whole search, for kernels that trace rays among their other work.
SK_HD SK_NOINLINE inline float transmittance_along(const Frame* frame, RayQuery query,
                                                   bool from_camera_point,
                                                   int ignored_instance = kNoInstance) {
  TraversalStack stack;
  ShadowSearch<true> search(stack);
  search.begin(frame, from_camera_point);
  do {
    search.start_leg(query, ignored_instance);
    search.traversal.finish([&](const Candidate& candidate) { search.on_hit(candidate); });
  } while (search.needs_another_leg());
  return search.transmittance();
}

/// From a surface to a light that is `distance` away along a unit vector.
SK_HD inline float transmittance_to_light(const Frame* frame, const RayOrigin& origin,
                                          const Vec3f& direction, float distance,
                                          int ignored_instance = kNoInstance) {
  return transmittance_along(frame, origin.shadow_ray(origin.above(direction), direction, distance),
                             origin.is_camera_point, ignored_instance);
}

}  // namespace shadekiln
