// Reads a parameter's texture at a point of a triangle.
#pragma once

#include "kernels/exec/memory.h"
#include "kernels/geometry/triangle_point.h"
#include "kernels/texture/filter.h"

namespace shadekiln {

/// Whether one function serves every read, or sets and reads of the finest level have their own.
/// Those give the same values with less work, but a kernel that follows whole paths has no room for
/// them in its instruction cache.
enum class TextureCode : uint8_t { kCompact, kSpecialized };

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

SK_HD inline Vec4f read_texel(const TextureBinding* source, const TrianglePoint& point,
                              const SampleSpread& spread) {
  const TextureBinding binding = load(source);
  return filter_texture(&source->texture, binding.sampler, footprint_of(binding, point, spread));
}

SK_HD inline SetColors read_set(const Material& material, const TrianglePoint& point,
                                const SampleSpread& spread) {
  const TextureBinding* source = material.bindings + material.set_binding;
  const TextureBinding binding = load(source);
  return filter_set(&material.set, &source->texture, binding.sampler,
                    footprint_of(binding, point, spread));
}

/// At the finest level.
template <TextureCode Form = TextureCode::kCompact>
SK_HD inline Slot<float> read_texture(const TextureBinding& source, const TrianglePoint& point) {
  const TextureBinding binding = load(&source);
  if constexpr (Form == TextureCode::kCompact)
    return binding.value_of(read_texel(&source, point, {}));
  else
    return binding.value_of(
        filter_finest(&source.texture, binding.sampler, footprint_of(binding, point, {}).uv));
}

}  // namespace shadekiln
