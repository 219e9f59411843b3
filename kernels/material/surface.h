// From a hit to the point that is shaded: its geometry, and its material's values there.
#pragma once

#include "kernels/material/texture_binding.h"
#include "kernels/math/basis.h"

namespace shadekiln {

/// In world space, with both normals on the viewer's side.
struct Surface {
  Vec3f position;
  Vec3f to_viewer;
  Vec3f face_normal;
  Basis<float> basis;
  const Material* material;
  const Slot<float>* slots;  ///< The material's, after texturing
  Vec2f uv;
};

/// Holds the slots of a material that varies. It lives as long as the Surface that points into it.
struct SlotStorage {
  Slot<float> slots[kSlotCount];
};

/// The tangent follows u. Without UVs it circles the mesh's y axis.
SK_HD inline Basis<float> tangent_basis(const TrianglePoint& point, const Vec3f& normal,
                                        bool from_behind) {
  const Instance& instance = point.instance;
  Vec4f tangent;
  if (instance.mesh.tangents != nullptr) {
    tangent = point.blend(instance.mesh.tangents);
  } else {
    const Vec3f p = point.position() + instance.mesh.origin;
    tangent = {p.z, 0, -p.x, 1};
  }
  const Vec3f along = unit(glm::mat3(instance.to_world) * unit(Vec3f(tangent)));
  const Vec3f across = cross(normal, along);
  if (!(dot(across, across) > 1e-8F)) return Basis<float>::about(normal);
  const Vec3f bitangent = unit(across);
  // The bitangent follows v whichever side is seen.
  const bool reversed = ((tangent.w < 0) != instance.mirrored) != from_behind;
  return {cross(bitangent, normal), reversed ? -bitangent : bitangent, normal};
}

SK_HD inline Basis<float> tilt_basis(const Basis<float>& basis, const Vec3f& local_normal) {
  const Vec3f normal =
      unit(basis.to_world({local_normal.x, local_normal.y, max(local_normal.z, 1e-3F)}));
  const Vec3f tangent = unit(basis.tangent - normal * dot(normal, basis.tangent));
  const Vec3f bitangent = cross(normal, tangent);
  const bool left_handed = dot(cross(basis.normal, basis.tangent), basis.bitangent) < 0;
  return {tangent, left_handed ? -bitangent : bitangent, normal};
}

/// A bit for each slot.
using SlotSet = uint32_t;
inline constexpr SlotSet kEverySlot = ~0U;

/// An index that is known only at run time would take the colours out of registers.
SK_HD inline Rgbf color_at(const SetColors& colors, int place) {
  return place == 0 ? colors[0] : place == 1 ? colors[1] : place == 2 ? colors[2] : colors[3];
}

/// Calls `keep(slot, value)` for each of the `wanted` slots that varies, and tilts the surface by
/// its normal map.
template <TextureFilter Filter, class Keep>
SK_HD inline void apply_textures(const TrianglePoint& point, const SampleSpread& spread,
                                 Surface& surface, SlotSet wanted, const Keep& keep) {
  const Material& material = *surface.material;
  const int colored = material.vertex_color_slot;
  const int turned = material.world_direction_slot;
  // These two slots wait for something that comes after their textures.
  Rgbf color = material.slots[max(colored, 0)];
  Vec3f direction = material.slots[max(turned, 0)];

  // A set pays only if most of it is wanted, and the normal map alone is not.
  const bool reads_set = material.set.count > 0 && bit_count(wanted) > 1;
  const SetColors colors = reads_set ? read_set<Filter>(material, point, spread) : SetColors(0);
  Vec4f texel(0);
  bool holds_last_texel = false;
  SK_NO_UNROLL
  for (int i = 0; i < material.binding_count; ++i) {
    const TextureBinding binding = load(material.bindings + i);
    const bool can_reuse = holds_last_texel && binding.reads_as_the_last;
    holds_last_texel = false;
    if ((wanted >> binding.slot & 1U) == 0) continue;
    if (const int place = binding.place_in_set; reads_set && place != kNoSlot) {
      texel = Vec4f(color_at(colors, place), 0);
    } else {
      if (!can_reuse) texel = read_texel<Filter>(material.bindings + i, point, spread);
      holds_last_texel = true;
    }
    const Slot<float> value = binding.value_of(texel);
    if (binding.slot == kNormalMapSlot) surface.basis = tilt_basis(surface.basis, value);
    else if (binding.slot == colored) color = value;
    else if (binding.slot == turned) direction = value;
    else keep(binding.slot, value);
  }
  if (colored != kNoSlot)
    keep(colored, color * glm::clamp(Rgbf(point.blend(point.instance.mesh.colors)), 0.0F, 1.0F));
  if (turned != kNoSlot) keep(turned, surface.basis.to_local(direction));
}

/// The viewer's direction in a local frame. A normal map can tilt a facet away from the viewer, who
/// would find metal black there, so such a facet is seen from as far in front of it.
SK_HD inline Vec3f local_view(const Material& material, const Basis<float>& basis,
                              const Vec3f& to_viewer) {
  const Vec3f view = basis.to_local(to_viewer);
  return material.has_normal_map ? Vec3f(view.x, view.y, max(abs(view.z), 1e-4F)) : view;
}

/// All of a Surface but its textures.
template <bool Tangents = true>
SK_HD inline Surface untextured_surface(const TrianglePoint& point, const Vec3f& position,
                                        const Vec3f& to_viewer) {
  const Instance& instance = point.instance;
  const Material& material = material_at(point);
  Vec3f face_normal = unit(instance.normal_to_world * point.face_normal());
  // A sliver can cover a sample after snapping and still have no area to speak of.
  if (!(max_magnitude(face_normal) > 0)) face_normal = to_viewer;
  const bool from_behind = dot(face_normal, to_viewer) < 0;
  if (from_behind) face_normal = -face_normal;

  Vec3f normal =
      unit(instance.normal_to_world * point.blend(point.a.normal, point.b.normal, point.c.normal));
  const float agreement = dot(normal, face_normal);
  normal = agreement == 0 ? face_normal : agreement < 0 ? -normal : normal;
  const Basis<float> basis = Tangents && material.uses_tangent
                                 ? tangent_basis(point, normal, from_behind)
                                 : Basis<float>::about(normal);
  return {position, to_viewer, face_normal, basis, &material, material.slots, point.uv()};
}

}  // namespace shadekiln
