// From a path's hit to a shading point: its geometry, its textures, and the light that it shows.
#pragma once

#include "kernels/integrator/wavefront/sample_lights.h"
#include "kernels/scene/intersection.h"

namespace shadekiln {

/// What a point's textures decide, apart from its model's parameters.
struct PointLook {
  Rgbf seen;  ///< The light that it shows, whatever falls on it
  float occlusion;
};

/// Stores the values that vary in the wave, and tilts the surface by its normal map.
template <bool FromCamera, bool Simple>
SK_HD inline PointLook read_textures(const Wave& wave, uint32_t index, const Intersection& found,
                                     Surface& surface) {
  constexpr TextureFilter kFilter =
      FromCamera ? TextureFilter::kAnisotropic : TextureFilter::kBilinear;
  // Other rays find emission as a light.
  constexpr SlotSet kWanted = FromCamera ? kEverySlot : ~(1U << kEmissionSlot);
  const Material& material = *surface.material;
  PointLook look{Rgbf(0), material.slots[kOcclusionSlot].x};
  if (FromCamera && material.emission_binding == kNoSlot) look.seen = material.slots[kEmissionSlot];
  if (material.shown_slot != kNoSlot && material.first_plane[material.shown_slot] == kNoSlot)
    look.seen += material.slots[material.shown_slot];
  if (Simple || !material.varies()) return look;
  const auto keep = [&](int slot, const Slot<float>& value) {
    if (slot == kEmissionSlot || slot == material.shown_slot) look.seen += value;
    else store_slot(wave, index, material, slot, value);
    if (slot == kOcclusionSlot) look.occlusion = value.x;
  };
  apply_textures<kFilter>(found.point, found.spread, surface, kWanted, keep);
  return look;
}

/// `point` has its path, its frame and its throughput. See WaveNeeds for `Simple`.
template <bool FromCamera, bool Simple>
SK_HD inline void reach_surface(const Wave& wave, uint32_t index, const Intersection& found,
                                ShadingPoint point) {
  Surface surface = found.untextured<!Simple>();
  const Material& material = *surface.material;
  const uint32_t slot = point.path.slot;
  const Hull hull = found.point.instance.hull;
  const bool is_outermost = hull == Hull::kFlat || (hull == Hull::kConvex && found.hit.front);

  // All that can be is stored before the textures are read, which takes most of the registers.
  point.place(found.origin_on(surface));
  point.normal = surface.basis.normal;
  point.to_viewer = surface.to_viewer;
  point.convex_instance =
      min<uint32_t>(is_outermost ? found.hit.instance : kNoInstance, RayScope::kNothingSkipped);
  point.cone = found.cone;
  point.material = &material;
  point.is_lit = true;
  wave.points.set(index, point);
  if (FromCamera && (!material.dark_from_behind || material.catches_shadows))
    store(wave.hits + index, PathHit::of(found.hit, 0));
  if (material.subsurface == Subsurface::kDiffusion) store_uv(wave, index, material, surface.uv);

  const PointLook look = read_textures<FromCamera, Simple>(wave, index, found, surface);
  point.normal = surface.basis.normal;
  if (!Simple && material.has_normal_map)
    wave.points.set_part<offsetof(ShadingPoint, normal)>(index, point);
  if (!Simple && material.anisotropic) store_tangent(wave, index, material, surface.basis);

  if constexpr (FromCamera) {
    store(wave.slots.emitted + slot, {look.seen, 1});
    if (wave.slots.are_split() && wave.round.traces)
      store(wave.slots.geometry + slot, {point.normal, found.hit.t});
  } else {
    add_light(wave.slots.indirect, slot, point.throughput * look.seen);
  }

  const bool catches = FromCamera && material.catches_shadows;
  if (catches || material.subsurface != Subsurface::kNone)
    wave.interior_queue(catches ? Subsurface::kNone : material.subsurface).push(index);
  else if (material.shown_slot == kNoSlot)
    queue_for_shading<FromCamera, Simple>(wave, index, point, look.occlusion);
}

}  // namespace shadekiln
