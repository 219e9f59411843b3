// The alpha test. A material that blends is there for a share of the rays, its opacity.
#pragma once

#include "kernels/material/texture_binding.h"

namespace shadekiln {

/// The share of rays that a point stops.
SK_HD inline float opacity_at(const TrianglePoint& point) {
  const Material& material = material_at(point);
  float opacity = material.slots[kOpacitySlot].x;
  if (material.opacity_binding != kNoSlot) {
    const TextureBinding* source = material.bindings + material.opacity_binding;
    const TextureBinding binding = load(source);
    const float texel = filter_channel(source->texture, binding.sampler,
                                       footprint_of(binding, point, {}).uv, binding.channel);
    opacity = binding.value_of(Vec4f(texel)).x;
  }
  if (point.instance.mesh.colors != nullptr) opacity *= point.blend(point.instance.mesh.colors).w;
  return material.alpha_cutoff < 0 ? opacity : opacity >= material.alpha_cutoff ? 1 : 0;
}

/// Where `ray`, which is in the mesh's space, meets a triangle.
SK_FLATTEN SK_HD SK_NOINLINE inline float opacity_along(const Instance* instance, uint32_t triangle,
                                                        Ray ray) {
  TrianglePoint point = TrianglePoint::on(load(instance), triangle);
  point.locate(ray);
  return opacity_at(point);
}

}  // namespace shadekiln
