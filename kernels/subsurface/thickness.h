// How far light travels inside an object on its way to a point of the surface.
#pragma once

#include "kernels/exec/memory.h"
#include "kernels/light/path_vertex.h"
#include "kernels/subsurface/crossings.h"

namespace shadekiln {

/// The point's distance from the light less the map's, in the mesh's own space.
SK_HD inline float depth_below(const DepthMap& map, const Vec3f& point) {
  const Vec3f place = map.project(point);
  const Vec2f corner = glm::clamp(Vec2f(place) - 0.5F, 0.0F, DepthMap::kSide - 1.001F);
  const Vec2f weight = corner - glm::floor(corner);
  const float* texel = map.texels + (Vec2i(corner).y * DepthMap::kSide + Vec2i(corner).x);
  Vec4f stored(texel[0], texel[1], texel[DepthMap::kSide], texel[DepthMap::kSide + 1]);
  const float nearest = min(min(stored.x, stored.y), min(stored.z, stored.w));
  if (nearest == DepthMap::kEmpty) return 0;
  for (int i = 0; i < 4; ++i) stored[i] = stored[i] == DepthMap::kEmpty ? nearest : stored[i];

  const Vec2f rows = mix(Vec2f(stored.x, stored.z), Vec2f(stored.y, stored.w), weight.x);
  const Vec2f columns = mix(Vec2f(stored.x, stored.y), Vec2f(stored.z, stored.w), weight.y);
  // Growing moves a surface sideways by up to a texel, and filtering by half of one. The cap keeps
  // an edge from emissive.
  constexpr float kMaxSlope = 16;
  const float texel_size = 2 * map.half_width * (map.orthographic ? 1 : place.z) / DepthMap::kSide;
  const float bias =
      min(1.5F * length(Vec2f(columns.y - columns.x, rows.y - rows.x)), kMaxSlope * texel_size);
  return positive(place.z - glm::mix(rows.x, rows.y, weight.y) - bias);
}

/// `light` is the index of the light that `incident` comes from.
SK_HD inline float thickness_towards(const Frame* frame, const RayOrigin& ray_origin,
                                     uint32_t light, const LightSample& incident) {
  const DepthMap* maps = frame->interiors[ray_origin.instance].depth_maps;
  if (maps != nullptr && maps[light].texels != nullptr) {
    const Ray ray = load(frame->bvh.instances + ray_origin.instance)
                        .to_object_space({ray_origin.position, incident.direction});
    return depth_below(load(maps + light), ray.origin) / length(ray.direction);
  }
  const Crossings crossings(frame, ray_origin.instance,
                            {ray_origin.above(incident.direction), incident.direction}, FLT_MAX,
                            incident.distance);
  // No one map serves a light that surrounds the object, so a ray finds what it would hold.
  return maps != nullptr ? crossings.length_to_last(incident.distance) : crossings.length_inside();
}

}  // namespace shadekiln
