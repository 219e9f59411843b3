// A model with values, and perhaps textures, for its parameters.
#pragma once

#include "kernels/geometry/triangle_point.h"
#include "kernels/models/support/model.h"
#include "kernels/texture/texture_view.h"

namespace shadekiln {

/// Every material has these slots after its model's.
inline constexpr int kEmissionSlot = kMaxParameters;
inline constexpr int kNormalMapSlot = kMaxParameters + 1;
inline constexpr int kOcclusionSlot = kMaxParameters + 2;
inline constexpr int kOpacitySlot = kMaxParameters + 3;
inline constexpr int kSlotCount = kMaxParameters + 4;

// In a wave, a material's tangent or its UVs may follow the planes of its slots.
inline constexpr int kTangentPlanes = 4;
inline constexpr int kUvPlanes = 2;

inline constexpr int kNoSlot = -1;
inline constexpr int kAllChannels = -1;

/// Sets a slot to clamp(texel × gain + bias, low, high).
struct alignas(16) TextureBinding {
  TextureView texture;
  int slot;
  int channel;
  int uv_set;
  glm::mat3x2 to_image;  ///< From UVs to where the image spans 0 to 1, from its top left corner
  TextureSampler sampler;
  Vec3f gain;
  Vec3f bias;
  float low;
  float high;
  bool reads_as_the_last;  ///< It gets the same texel as the binding before it.
  int place_in_set;        ///< Of its texture in its material's set, or kNoSlot

  [[nodiscard]] SK_HD Slot<float> value_of(const Vec4f& texel) const {
    return glm::clamp(
        (channel == kAllChannels ? Vec3f(texel) : Vec3f(channel_of(texel, channel))) * gain + bias,
        low, high);
  }
};

struct Material {
  Slot<float> slots[kSlotCount];
  Table table;
  const TextureBinding* bindings;
  int binding_count;
  TextureSet set;
  int set_binding;       ///< One that reads from the set, if that has any textures
  int emission_binding;  ///< Or kNoSlot
  int opacity_binding;   ///< Or kNoSlot. It comes after those that `binding_count` counts.
  float alpha_cutoff;    ///< Less opacity than this is a hole. Negative for a material that blends.
  int model;             ///< Its position in AllModels.
  int shown_slot;        ///< Seen as it is, whatever the light, or kNoSlot.
  int vertex_color_slot;     ///< Multiplied by the mesh's colours, or kNoSlot.
  int world_direction_slot;  ///< Turned from world space into the local frame, or kNoSlot.
  int albedo_slot;           ///< Or kNoSlot
  int roughness_slot;        ///< Or kNoSlot
  int metallic_slot;         ///< Or kNoSlot
  /// The density with which its points are drawn as a light, per unit of area in its mesh's own
  /// space.
  float emitter_density;
  bool bounces_as_lambert;  ///< Its model gains energy, so paths through it would diverge.
  bool transmits;
  bool dark_from_behind;
  bool catches_shadows;
  bool has_normal_map;
  bool uses_tangent;
  bool single_sided;  ///< The camera does not see its back.
  bool opaque;
  Subsurface subsurface;
  /// For a slot that varies, the first of the planes in which a wave keeps it; else kNoSlot.
  int16_t first_plane[kSlotCount];
  uint8_t plane_count;
  uint16_t wide_slots;    ///< A bit for each slot that takes three planes, not one
  uint8_t shading_queue;  ///< Its model's position among those of its batch
  bool anisotropic;

  [[nodiscard]] bool needs_interior_stage() const {
    return catches_shadows || subsurface != Subsurface::kNone;
  }

  /// Whether its slots differ from point to point.
  [[nodiscard]] SK_HD bool varies() const {
    return binding_count > 0 || vertex_color_slot != kNoSlot || world_direction_slot != kNoSlot;
  }
};

SK_HD inline const Material& material_at(const TrianglePoint& point) {
  return point.instance.materials[point.triangle.material];
}

}  // namespace shadekiln
