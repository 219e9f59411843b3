// The second term of `translucent`: light that comes through the object.
#pragma once

#include "kernels/integrator/fast/shade.h"
#include "kernels/material/bsdf.h"
#include "kernels/subsurface/thickness.h"

namespace shadekiln {

inline constexpr int kTranslucentAlbedo = slot_of<Translucent>("albedo");
inline constexpr int kTranslucency = slot_of<Translucent>("translucency");
inline constexpr int kExtinction = slot_of<Translucent>("extinction");
inline constexpr int kRampLength = slot_of<Translucent>("ramp_length");
inline constexpr int kPathLength = slot_of<Translucent>("path_length");

/// A material with all of its light in one term: t is 0 or 1, and ρ has that term's share.
SK_HD inline void keep_one_term(const Slot<float>* whole, bool second, SlotStorage& storage) {
  for (int i = 0; i < kSlotCount; ++i) storage.slots[i] = whole[i];
  storage.slots[kTranslucentAlbedo] *= second ? whole[kTranslucency].x : 1 - whole[kTranslucency].x;
  storage.slots[kTranslucency].x = second ? 1 : 0;
}

/// Whether a short ray shows that less than a millionth of the light gets through. That spares most
/// points of a thick object the long one.
SK_HD inline bool is_too_thick(const Frame* frame, const PathVertex& vertex,
                               const Arrival& arrival) {
  const Departure& departure = vertex.departure;
  const float reach = 16 / nonzero(-max_component(-vertex.surface.slots[kExtinction]));
  const bool is_short =
      reach < arrival.distance &&
      reach * length(frame->bvh.instances[departure.instance].to_object * arrival.direction) < 0.5F;
  return is_short && dot(arrival.direction, departure.face_normal) < 0 &&
         vertex.surface.material->table.empty() &&
         frame->interiors[departure.instance].depth_maps == nullptr &&
         Crossings(frame, departure.instance,
                   {departure.above(arrival.direction), arrival.direction}, reach)
             .only_enters_before(reach / 8);
}

/// It does not follow the model's samples, so each light is sampled on its own.
SK_HD inline Rgbf absorbed_light(const Frame* frame, const Transport& transport,
                                 const PathVertex& vertex, Sampler& sampler) {
  const Surface& surface = vertex.surface;
  SlotStorage term;
  keep_one_term(surface.slots, true, term);
  Rgbf sum(0);
  SK_NO_UNROLL
  for (uint32_t i = 0; i < frame->light_count; ++i) {
    const Arrival arrival = vertex.draw_whole_light(frame, i, Sides::kBoth, sampler);
    if (!(max_component(arrival.radiance) > 0) || is_too_thick(frame, vertex, arrival)) continue;

    // With the thickness as the unit of length, half precision serves a scene of any scale.
    const float thickness = thickness_towards(frame, vertex.departure, i, arrival);
    term.slots[kExtinction] = surface.slots[kExtinction] * thickness;
    term.slots[kRampLength].x = thickness > 0 ? surface.slots[kRampLength].x / thickness : FLT_MAX;
    term.slots[kPathLength].x = 1;
    const Vec3f l = surface.basis.to_local(arrival.direction);
    const Rgbf value = respond({surface.material, term.slots, l}, l, transport.precision).value;

    // Unweighted, light from all around would return four times what it gives.
    const float weight = frame->lights[i].type >= LightType::kArea ? abs(l.z) / 2 : 1;
    const Rgbf light = value * arrival.estimate() * weight;
    if (!(max_component(light) > 0)) continue;
    const RayQuery to_others{.ray = {vertex.departure.above(arrival.direction), arrival.direction},
                             .ignored_instance = vertex.departure.instance};
    if (frame->instance_count == 1 || !casts_shadows(frame, i, transport.shadows) ||
        !is_blocked(frame, vertex.departure, to_others, arrival.distance))
      sum += light;
  }
  return sum;
}

}  // namespace shadekiln
