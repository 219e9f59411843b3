// The second term of `translucent`: light that comes through the object.
#pragma once

#include "kernels/material/bsdf.h"
#include "kernels/models/translucent.h"
#include "kernels/scene/transport.h"
#include "kernels/subsurface/thickness.h"

namespace shadekiln {

inline constexpr int kExtinction = slot_of<Translucent>("extinction");
inline constexpr int kRampLength = slot_of<Translucent>("ramp_length");
inline constexpr int kPathLength = slot_of<Translucent>("path_length");

/// Whether a short ray shows that less than a millionth of the light gets through. That spares most
/// points of a thick object the long one.
SK_HD inline bool is_too_thick(const Frame* frame, const PathVertex& vertex,
                               const LightSample& incident) {
  const RayOrigin& ray_origin = vertex.ray_origin;
  const float reach = 16 / nonzero(-max_component(-vertex.surface.slots[kExtinction]));
  const bool is_short =
      reach < incident.distance &&
      reach * length(frame->bvh.instances[ray_origin.instance].to_object * incident.direction) <
          0.5F;
  return is_short && dot(incident.direction, ray_origin.face_normal) < 0 &&
         vertex.surface.material->table.empty() &&
         frame->interiors[ray_origin.instance].depth_maps == nullptr &&
         Crossings(frame, ray_origin.instance,
                   {ray_origin.above(incident.direction), incident.direction}, reach)
             .only_enters_before(reach / 8);
}

/// It does not follow the model's samples, so each light is sampled on its own.
SK_HD inline Rgbf absorbed_light(const Frame* frame, const Transport& transport,
                                 const PathVertex& vertex, const Sampler& sampler) {
  const Surface& surface = vertex.surface;
  Slot<float> term[kParameterCount<Translucent>];
  for (size_t i = 0; i < kParameterCount<Translucent>; ++i) term[i] = surface.slots[i];
  Translucent::keep_one_term(term, true);
  Rgbf sum(0);
  vertex.sample_lights(
      frame, Sides::kBoth, sampler, [&](uint32_t index, const LightSample& incident) {
        if (is_too_thick(frame, vertex, incident)) return;

        // With the thickness as the unit of length, half precision serves a scene of any scale.
        const float thickness = thickness_towards(frame, vertex.ray_origin, index, incident);
        term[kExtinction] = surface.slots[kExtinction] * thickness;
        term[kRampLength].x = thickness > 0 ? surface.slots[kRampLength].x / thickness : FLT_MAX;
        term[kPathLength].x = 1;
        const Vec3f l = surface.basis.to_local(incident.direction);
        const Rgbf value = eval_at<Translucent>(transport.precision, *surface.material, term, l, l);

        // Unweighted, light from all around would return four times what it gives.
        const float weight = frame->lights[index].type >= LightType::kArea ? abs(l.z) / 2 : 1;
        Rgbf light = value * incident.estimate() * weight;
        if (!(max_component(light) > 0)) return;
        if (frame->instance_count > 1 && casts_shadows(frame, index, transport.shadows))
          light *= transmittance_to_light(frame, vertex.ray_origin, incident.direction,
                                          incident.distance, vertex.ray_origin.instance);
        sum += light;
      });
  return sum;
}

}  // namespace shadekiln
