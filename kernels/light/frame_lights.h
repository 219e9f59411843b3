// Draws from one of a frame's lights, whatever its type.
#pragma once

#include "kernels/exec/memory.h"
#include "kernels/light/emitters.h"
#include "kernels/light/light_sampling.h"
#include "kernels/light/light_tree.h"

namespace shadekiln {

/// As sample_light, it leaves the dim parts of an environment map to a model's own samples.
template <bool Textured = true>
SK_HD inline LightSample sample_frame_light(const Frame* frame, uint32_t index,
                                            const Vec3f& position, const Vec3f& normal,
                                            const Vec2f& u) {
  const Light light = load(frame->lights + index);
  if (light.type == LightType::kSurfaces)
    return Textured ? sample_textured_emitters(frame, position, u)
                    : sample_emitters<false>(frame, position, u);
  return sample_light(light, position, normal, u);
}

/// Reaches all of the light that comes from those sides of `normal`.
SK_HD SK_NOINLINE inline LightSample sample_whole_light(const Frame* frame, uint32_t index,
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

/// A sample that sees the background through black of opacity `shadow`: its radiance and its alpha.
SK_HD inline Vec4f background(const Frame* frame, bool shows_environment, const Vec3f& direction,
                              float shadow = 0) {
  if (!shows_environment) return {Rgbf(0), shadow};
  Rgbf radiance = frame->light_tree.even_radiance;
  for_each_light_along(frame->light_tree, {Vec3f(0), direction}, [&](uint32_t index) {
    const Light light = load(frame->lights + index);
    if (light.type == LightType::kEnvironment)
      radiance += look_up(light.map, direction * light.axes).radiance * light.power;
  });
  return {radiance * (1 - shadow), 1};
}

}  // namespace shadekiln
