// Light that comes straight from the lights, without shadows.
#pragma once

#include "kernels/exec/memory.h"
#include "kernels/integrator/fast/reflect.h"
#include "kernels/scene/intersection.h"

namespace shadekiln {

struct Illumination {
  Vec3f to_light;
  Rgbf irradiance;  ///< On a surface that faces the light
};

template <class AnyLight>
SK_HD inline Illumination illuminate(const AnyLight& light, const Vec3f& position) {
  if (light.type == LightType::kDirectional) return {light.place, light.power};
  const DirectionAndLength<float> path = direction_and_length(light.place - position);
  return {path.direction, where(path.length > 0, finite(light.power / square(path.length)))};
}

SK_HD inline Rgbf emitted_radiance(const Material& material, const Slot<float>* slots) {
  return slots[kEmissionSlot] +
         (material.shown_slot == kNoSlot ? Rgbf(0) : slots[material.shown_slot]);
}

template <class T>
SK_HD inline Rgbf direct_light(const Frame& frame, const Surface& surface) {
  Rgbf radiance = emitted_radiance(*surface.material, surface.slots);
  SK_NO_UNROLL
  for (uint32_t i = 0; i < frame.light_count; ++i) {
    const Illumination light = illuminate(load(frame.lights + i), surface.position);
    radiance += reflectance<T>(surface, light.to_light) * light.irradiance;
  }
  return radiance;
}

}  // namespace shadekiln
