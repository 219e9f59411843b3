// Reads a parameter's texture at a point of a triangle.
#pragma once

#include "kernels/exec/memory.h"
#include "kernels/material/material.h"
#include "kernels/texture/filter.h"

namespace shadekiln {

/// How a triangle's weights change from one sample to its neighbours. Zero reads the finest level.
struct SampleSpread {
  Vec2f along_x{0};
  Vec2f along_y{0};
};

/// `vertex` is the mesh's at `index`.
SK_HD inline Vec2f uv_of(const MeshView& mesh, int uv_set, const Vertex& vertex, uint32_t index) {
  return uv_set == 0 ? Vec2f(vertex.u, vertex.v)
                     : mesh.more_uvs[static_cast<size_t>(uv_set - 1) * mesh.vertex_count + index];
}

SK_HD inline Footprint footprint_of(const TextureBinding& binding, const TrianglePoint& point,
                                    const SampleSpread& spread) {
  const auto uv_at = [&](const Vertex& vertex, uint32_t index) {
    return uv_of(point.instance.mesh, binding.uv_set, vertex, index);
  };
  const Vec2f at_a = uv_at(point.a, point.triangle.a);
  const glm::mat2 per_weight(uv_at(point.b, point.triangle.b) - at_a,
                             uv_at(point.c, point.triangle.c) - at_a);
  const glm::mat2 in_image = glm::mat2(binding.to_image) * per_weight;
  return {binding.to_image * Vec3f(at_a + per_weight * point.weights, 1), in_image * spread.along_x,
          in_image * spread.along_y};
}

template <TextureFilter Filter>
SK_HD inline Vec4f read_texel(const TextureBinding* source, const TrianglePoint& point,
                              const SampleSpread& spread) {
  const TextureBinding binding = load(source);
  return filter_texture<Filter>(&source->texture, binding.sampler,
                                footprint_of(binding, point, spread));
}

template <TextureFilter Filter>
SK_HD inline SetColors read_set(const Material& material, const TrianglePoint& point,
                                const SampleSpread& spread) {
  const TextureBinding* source = material.bindings + material.set_binding;
  const TextureBinding binding = load(source);
  return filter_set<Filter>(&material.set, &source->texture, binding.sampler,
                            footprint_of(binding, point, spread));
}

/// From the finest level, so that every way of finding a light finds the same.
SK_HD inline Rgbf emission_at(const TrianglePoint& point) {
  const Material& material = material_at(point);
  if (material.emission_binding == kNoSlot) return material.slots[kEmissionSlot];
  const TextureBinding* source = material.bindings + material.emission_binding;
  return load(source).value_of(read_texel<TextureFilter::kBilinear>(source, point, {}));
}

}  // namespace shadekiln
