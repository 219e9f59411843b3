// From a hit to the point that is shaded: its geometry, and its material's values there.
#pragma once

#include "kernels/exec/memory.h"
#include "kernels/geometry/triangle_point.h"
#include "kernels/material/texture_binding.h"
#include "kernels/math/basis.h"
#include "kernels/scene/hit_buffer.h"
#include "kernels/texture/filter.h"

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

/// Slots that are not `wanted` keep their constants.
template <TextureCode Form>
SK_HD inline void apply_textures(const TrianglePoint& point, const SampleSpread& spread,
                                 Surface& surface, SlotStorage& storage,
                                 SlotSet wanted = kEverySlot) {
  const Material& material = *surface.material;
  Slot<float>* slots = storage.slots;
  for (int i = 0; i < kSlotCount; ++i) slots[i] = material.slots[i];
  const bool reads_set = Form == TextureCode::kSpecialized && material.set.count > 0;
  const SetColors colors = reads_set ? read_set(material, point, spread) : SetColors(0);
  Vec4f texel(0);
  bool holds_last_texel = false;
  for (int i = 0; i < material.binding_count; ++i) {
    const TextureBinding binding = load(material.bindings + i);
    const bool can_reuse = holds_last_texel && binding.reads_as_the_last;
    holds_last_texel = false;
    if ((wanted >> binding.slot & 1U) == 0) continue;
    if (reads_set && binding.place_in_set != kNoSlot) {
      texel = Vec4f(colors[binding.place_in_set], 0);
    } else {
      if (!can_reuse) texel = read_texel(material.bindings + i, point, spread);
      holds_last_texel = true;
    }
    slots[binding.slot] = binding.value_of(texel);
  }
  if (material.vertex_color_slot != kNoSlot) {
    slots[material.vertex_color_slot] *=
        glm::clamp(Rgbf(point.blend(point.instance.mesh.colors)), 0.0F, 1.0F);
  }
  if (material.has_normal_map) surface.basis = tilt_basis(surface.basis, slots[kNormalMapSlot]);
  if (material.world_direction_slot != kNoSlot) {
    Slot<float>& direction = slots[material.world_direction_slot];
    direction = surface.basis.to_local(direction);
  }
  surface.slots = slots;
}

/// All of a Surface but its textures.
SK_HD inline Surface untextured_surface(const TrianglePoint& point, const Vec3f& position,
                                        const Vec3f& to_viewer) {
  const Instance& instance = point.instance;
  const Material& material = point.material();
  Vec3f face_normal = unit(instance.normal_to_world * point.face_normal());
  // A sliver can cover a sample after snapping and still have no area to speak of.
  if (!(max_magnitude(face_normal) > 0)) face_normal = to_viewer;
  const bool from_behind = dot(face_normal, to_viewer) < 0;
  if (from_behind) face_normal = -face_normal;

  Vec3f normal =
      unit(instance.normal_to_world * point.blend(point.a.normal, point.b.normal, point.c.normal));
  const float agreement = dot(normal, face_normal);
  normal = agreement == 0 ? face_normal : agreement < 0 ? -normal : normal;
  const Basis<float> basis = material.uses_tangent ? tangent_basis(point, normal, from_behind)
                                                   : Basis<float>::about(normal);
  return {position, to_viewer, face_normal, basis, &material, material.slots, point.uv()};
}

/// For a camera ray whose neighbours pass `reach` subpixels' worth of `rays` away.
SK_HD inline SampleSpread spread_of(const TrianglePoint& point, const CameraRays& rays,
                                    const Ray& ray, float reach) {
  const Vec3f direction = unit(ray.direction);
  return {point.weights_along(rays.per_x * reach, direction),
          point.weights_along(rays.per_y * reach, direction)};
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

/// The surface that a camera sees at `position` on its image. Textures are filtered over
/// `sample_spacing` subpixels.
template <TextureCode Form = TextureCode::kCompact>
SK_HD inline Surface visible_surface(const Frame& frame, Hit hit, const Vec2f& position,
                                     float sample_spacing, SlotStorage& storage,
                                     SlotSet wanted = kEverySlot) {
  const uint32_t index = find_instance(frame, hit.triangle());
  const Instance instance = load(frame.instances + index);
  const CameraRays object_rays = load(&frame.draws[index].object_rays);
  const Ray object_ray = object_rays.through(position, frame.orthographic);

  TrianglePoint point = TrianglePoint::on(instance, hit.triangle() - instance.first_triangle);
  point.locate(object_ray);

  const float depth = hit.depth(frame.orthographic);
  const Ray ray = frame.rays.through(position, frame.orthographic);
  Surface surface =
      untextured_surface(point, ray.origin + ray.direction * depth, -unit(ray.direction));
  if (surface.material->varies()) {
    const float reach = sample_spacing * (frame.orthographic ? 1 : depth);
    apply_textures<Form>(point, spread_of(point, object_rays, object_ray, reach), surface, storage,
                         wanted);
  }
  return surface;
}

}  // namespace shadekiln
