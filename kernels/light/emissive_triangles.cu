#include "kernels/exec/atomics.h"
#include "kernels/exec/launch.h"
#include "kernels/light/emissive_triangles.h"
#include "kernels/material/texture_binding.h"

namespace shadekiln {
namespace {

/// A texture in squares, each of which emits or not.
struct EmissionMask {
  static constexpr int kSide = 8;
  uint8_t* squares;
  Vec2i size;

  static EmissionMask of(const TextureView& texture, uint8_t* squares) {
    return {squares, (texture.size + (kSide - 1)) / kSide};
  }
  [[nodiscard]] SK_HD uint8_t& at(int x, int y) const { return squares[y * size.x + x]; }
};

struct MarkSquares {
  TextureBinding emission;
  EmissionMask map;

  SK_HD void operator()(size_t index) const {
    const Vec2i texel(index % emission.texture.size.x, index / emission.texture.size.x);
    if (max_component(emission.value_of(emission.texture.load(0, texel.x, texel.y))) > 0)
      set_flag(map.at(texel.x / EmissionMask::kSide, texel.y / EmissionMask::kSide));
  }
};

struct MarkTriangles {
  MeshView mesh;
  TextureBinding emission;
  EmissionMask map;
  uint8_t* flags;

  SK_HD void operator()(size_t index) const {
    flags[index] = may_emit(mesh.triangles[index]) ? 1 : 0;
  }

  /// The first and last squares that coordinates from `low` to `high` read, along one axis.
  SK_HD static Vec2i squares_between(float low, float high, int texels, TextureEdge edge) {
    const float rounding = 0x1p-18F * max(max(abs(low), abs(high)), 1.0F);
    if (floor(low - rounding) != floor(high + rounding))
      return {0, (texels - 1) / EmissionMask::kSide};
    const TexelPair a = TexelPair::around(low - rounding, texels, edge, false);
    const TexelPair b = TexelPair::around(high + rounding, texels, edge, false);
    return Vec2i(min(min(a.first, a.second), min(b.first, b.second)),
                 max(max(a.first, a.second), max(b.first, b.second))) /
           EmissionMask::kSide;
  }

  [[nodiscard]] SK_HD bool may_emit(const Triangle& triangle) const {
    const auto in_image = [&](uint32_t index) {
      return emission.to_image *
             Vec3f(uv_of(mesh, emission.uv_set, mesh.vertices[index], index), 1);
    };
    const Vec2f a = in_image(triangle.a);
    const Vec2f b = in_image(triangle.b);
    const Vec2f c = in_image(triangle.c);
    const Vec2f low = glm::min(a, glm::min(b, c));
    const Vec2f high = glm::max(a, glm::max(b, c));
    const Vec2i size = emission.texture.size;
    const Vec2i across = squares_between(low.x, high.x, size.x, emission.sampler.across);
    const Vec2i down = squares_between(low.y, high.y, size.y, emission.sampler.down);
    // This bounds the time that any mesh takes.
    constexpr int kMostSquares = 4096;
    if ((across.y - across.x + 1) * (down.y - down.x + 1) > kMostSquares) return true;
    uint8_t emits = 0;
    for (int y = down.x; y <= down.y; ++y) {
      for (int x = across.x; x <= across.y; ++x) emits |= map.at(x, y);
    }
    return emits != 0;
  }
};

}  // namespace

size_t emissive_search_bytes(const TextureView& texture) {
  const Vec2i size = EmissionMask::of(texture, nullptr).size;
  return static_cast<size_t>(size.x) * size.y;
}

void find_emissive_triangles(const Executor& executor, const MeshView& mesh,
                             const TextureBinding& emission, uint8_t* scratch, uint8_t* flags) {
  const Vec2i size = emission.texture.size;
  const EmissionMask map = EmissionMask::of(emission.texture, scratch);
  launch_each(executor, static_cast<size_t>(size.x) * size.y, MarkSquares{emission, map});
  launch_each(executor, mesh.triangle_count, MarkTriangles{mesh, emission, map, flags});
}

}  // namespace shadekiln
