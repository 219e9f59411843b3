// Keeps the values that vary over a material in a wave's planes, so that the others cost nothing.
#pragma once

#include "kernels/integrator/wavefront/wave.h"
#include "kernels/math/basis.h"

namespace shadekiln {

SK_HD inline void store_slot(const Wave& wave, uint32_t point, const Material& material, int slot,
                             const Slot<float>& value) {
  const int first = material.first_plane[slot];
  *wave.plane(first, point) = value.x;
  if ((material.wide_slots >> slot & 1U) == 0) return;
  *wave.plane(first + 1, point) = value.y;
  *wave.plane(first + 2, point) = value.z;
}

template <bool Wide>
SK_HD inline Slot<float> load_slot(const Wave& wave, uint32_t point, const Material& material,
                                   int slot) {
  const int first = material.first_plane[slot];
  if (first == kNoSlot) return material.slots[slot];
  const auto at = [&](int component) { return load(wave.plane(first + component, point)); };
  return Wide ? Slot<float>(at(0), at(1), at(2)) : Slot<float>(at(0));
}

/// Of its components, for the kernel that stored them.
SK_HD inline float mean_of_fresh_slot(const Wave& wave, uint32_t point, const Material& material,
                                      int slot) {
  const int first = material.first_plane[slot];
  if (first == kNoSlot) return mean(material.slots[slot]);
  const auto at = [&](int component) { return *wave.plane(first + component, point); };
  return (material.wide_slots >> slot & 1U) != 0 ? (at(0) + at(1) + at(2)) / 3 : at(0);
}

/// A model's slots at a point.
template <class Model>
struct ModelSlots {
  Slot<float> slots[kParameterCount<Model>];

  SK_HD static ModelSlots at(const Wave& wave, uint32_t point, const Material& material) {
    return at(wave, point, material, std::make_index_sequence<kParameterCount<Model>>{});
  }

 private:
  template <size_t... Index>
  SK_HD static ModelSlots at(const Wave& wave, uint32_t point, const Material& material,
                             std::index_sequence<Index...> /*indices*/) {
    return {{load_slot<is_wide(kKindOf<Model, Index>)>(wave, point, material, Index)...}};
  }
};

SK_HD inline void store_tangent(const Wave& wave, uint32_t point, const Material& material,
                                const Basis<float>& basis) {
  const Vec4f tangent(basis.tangent, dot(cross(basis.normal, basis.tangent), basis.bitangent));
  for (int i = 0; i < kTangentPlanes; ++i)
    *wave.plane(material.plane_count - kTangentPlanes + i, point) = tangent[i];
}

SK_HD inline Basis<float> load_basis(const Wave& wave, uint32_t point, const Material& material,
                                     const Vec3f& normal) {
  const auto at = [&](int i) {
    return load(wave.plane(material.plane_count - kTangentPlanes + i, point));
  };
  const Vec3f tangent(at(0), at(1), at(2));
  return {tangent, cross(normal, tangent) * std::copysign(1.0F, at(3)), normal};
}

SK_HD inline void store_uv(const Wave& wave, uint32_t point, const Material& material,
                           const Vec2f& uv) {
  for (int i = 0; i < kUvPlanes; ++i)
    *wave.plane(material.plane_count - kUvPlanes + i, point) = uv[i];
}

SK_HD inline Vec2f load_uv(const Wave& wave, uint32_t point, const Material& material) {
  return {*wave.plane(material.plane_count - 2, point),
          *wave.plane(material.plane_count - 1, point)};
}

}  // namespace shadekiln
