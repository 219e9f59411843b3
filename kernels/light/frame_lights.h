// Draws from one of a frame's lights, whatever its type.
#pragma once

#include "kernels/exec/memory.h"
#include "kernels/light/emitters.h"
#include "kernels/light/light_sampling.h"

namespace shadekiln {

/// As sample_light, it leaves the dim parts of an environment map to a model's own samples.
template <TextureCode Form = TextureCode::kCompact>
SK_HD inline Arrival sample_frame_light(const Frame* frame, uint32_t index, const Vec3f& position,
                                        const Vec3f& normal, const Vec2f& u) {
  const Light light = load(frame->lights + index);
  if (light.type == LightType::kSurfaces) return sample_emitters<Form>(frame, position, u);
  return sample_light(light, position, normal, u);
}

/// Reaches all of the light that comes from those sides of `normal`.
SK_HD SK_NOINLINE inline Arrival sample_whole_light(const Frame* frame, uint32_t index,
                                                    Vec3f position, Vec3f normal, Sides sides,
                                                    Vec2f u) {
  if (frame->lights[index].type == LightType::kEnvironment)
    return sample_whole_environment(load(frame->lights + index), normal, sides, u);
  return sample_frame_light(frame, index, position, normal, u);
}

/// An emissive object hides its own far side, so its light is tested even without shadows.
SK_HD inline bool casts_shadows(const Frame* frame, uint32_t index, bool shadows) {
  return shadows || frame->lights[index].type == LightType::kSurfaces;
}

/// The power heuristic.
SK_HD inline float mis_weight(float pdf, float other_pdf) {
  return 1 / (1 + square(other_pdf / pdf));
}

}  // namespace shadekiln
