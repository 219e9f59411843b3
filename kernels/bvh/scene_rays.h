// Rays that leave a surface, in a scene that may have holes. Few rays meet one, so those are traced
// again, and the common traversal stays light.
#pragma once

#include "kernels/bvh/traverse.h"
#include "kernels/exec/memory.h"
#include "kernels/raster/coverage.h"

namespace shadekiln {

// One copy of each traversal serves all of a kernel's rays.

SK_HD SK_NOINLINE inline RayHit trace_opaque(const Frame* frame, RayQuery query) {
  return trace_ray(load(frame).bvh, query);
}

/// The nearest hit that comes after `passed`, even if it lies in the same place.
SK_HD SK_NOINLINE inline RayHit trace_beyond(const Frame* frame, RayQuery query, RayHit passed) {
  query.any_hit = false;
  query.from = max(query.from, passed.t * (1 - 0x1p-16F));
  return trace_ray(load(frame).bvh, query,
                   [&](const RayHit& hit) { return is_nearer(passed, hit); });
}

/// Whether it is on the front of a single-sided surface whose back is towards the camera.
SK_HD inline bool is_culled(const Frame* frame, const RayHit& hit) {
  if (!hit.front || !material_of(frame->instances[hit.instance], hit.triangle).single_sided)
    return false;
  const BvhTriangle t = load(frame->bvh.instances[hit.instance].mesh.triangles + hit.triangle);
  const CameraRays& camera = frame->draws[hit.instance].object_rays;
  return dot(cross(t.b - t.a, t.c - t.a), frame->orthographic ? camera.corner : t.a - camera.eye) >
         0;
}

SK_HD inline bool is_seen_through_a_back(const Frame* frame, const Vec3f& point) {
  const CameraRays& camera = frame->rays;
  const RayQuery back{
      .ray = {point, frame->orthographic ? camera.corner * dot(camera.eye - point, camera.corner)
                                         : camera.eye - point},
      .to = 1};
  RayHit hit = trace_opaque(frame, back);
  while (!hit.missed() && !is_culled(frame, hit)) hit = trace_beyond(frame, back, hit);
  return !hit.missed();
}

SK_HD inline bool is_opaque(const Frame* frame, const RayHit& hit) {
  return material_of(frame->instances[hit.instance], hit.triangle).opaque;
}

/// The ray's own digits decide whether it gets through a surface that blends.
SK_HD inline bool stops(const Frame* frame, const Ray& ray, const RayHit& hit) {
  if (is_opaque(frame, hit)) return true;
  const Instance* instance = frame->instances + hit.instance;
  uint32_t key = instance->first_triangle + hit.triangle;
  for (int axis = 0; axis < 3; ++axis)
    key = hash(key ^ bit_cast<uint32_t>(ray.origin[axis]), bit_cast<uint32_t>(ray.direction[axis]));
  return covers(instance, hit.triangle,
                to_object_space(load(frame->bvh.instances + hit.instance), ray),
                to_unit_interval(key));
}

/// `hit` is what the ray found with everything opaque.
SK_HD SK_NOINLINE inline RayHit pass_holes(const Frame* frame, RayQuery query, RayHit hit,
                                           bool from_camera_point) {
  // The order of an any-hit ray's hits is not known, so it starts again.
  RayHit passed = query.any_hit ? RayHit{0, kNoInstance, 0, false} : hit;
  for (bool looked_back = false; !hit.missed(); passed = hit = trace_beyond(frame, query, passed)) {
    if (from_camera_point && !looked_back && is_culled(frame, hit)) {
      from_camera_point = is_seen_through_a_back(frame, query.ray.origin);
      looked_back = true;
    }
    if (!(from_camera_point && is_culled(frame, hit)) && stops(frame, query.ray, hit)) break;
  }
  return hit;
}

/// A single-sided surface blocks light from both sides. But where the camera sees a point through
/// the back of one, such surfaces do not shade that point: a room seen through its wall would be
/// black.
SK_HD inline RayHit trace_in(const Frame* frame, const RayQuery& query,
                             bool from_camera_point = false) {
  const RayHit hit = trace_opaque(frame, query);
  const bool may_pass =
      frame->has_cutouts || (from_camera_point && frame->has_single_sided && hit.front);
  return may_pass && !hit.missed() ? pass_holes(frame, query, hit, from_camera_point) : hit;
}

}  // namespace shadekiln
