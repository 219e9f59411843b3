#include "kernels/exec/launch.h"
#include "kernels/texture/mip_levels.h"

namespace shadekiln {
namespace {

/// A box filter weighted by area, so that odd sizes keep their mean.
struct Downsample {
  TextureView texture;
  int level;

  /// The share of a coarse texel that a fine one covers, along one axis.
  SK_HD static float overlap(int coarse, int coarse_size, int fine, int fine_size) {
    const int begin = max(coarse * fine_size, fine * coarse_size);
    const int end = min((coarse + 1) * fine_size, (fine + 1) * coarse_size);
    return static_cast<float>(max(end - begin, 0)) / static_cast<float>(fine_size);
  }

  SK_FLATTEN SK_HD void operator()(size_t index) const {
    const Vec2i size = texture.level_size(level);
    const Vec2i fine_size = texture.level_size(level - 1);
    const Vec2i texel(static_cast<int>(index) % size.x, static_cast<int>(index) / size.x);
    if (fine_size == 2 * size) {
      const auto row = [&](int y) {
        return texture.load(level - 1, 2 * texel.x, y) +
               texture.load(level - 1, 2 * texel.x + 1, y);
      };
      texture.store(level, texel.x, texel.y, (row(2 * texel.y) + row(2 * texel.y + 1)) / 4.0F);
      return;
    }
    Vec4f sum(0);
    for (int y = 2 * texel.y; y < min(2 * texel.y + 3, fine_size.y); ++y) {
      for (int x = 2 * texel.x; x < min(2 * texel.x + 3, fine_size.x); ++x) {
        const float weight =
            overlap(texel.x, size.x, x, fine_size.x) * overlap(texel.y, size.y, y, fine_size.y);
        if (weight > 0) sum += texture.load(level - 1, x, y) * weight;
      }
    }
    texture.store(level, texel.x, texel.y, sum);
  }
};

}  // namespace

void build_mip_levels(const Executor& executor, const TextureView& texture) {
  for (int level = 1; level < texture.level_count; ++level) {
    const Vec2i size = texture.level_size(level);
    launch_each(executor, static_cast<size_t>(size.x) * size.y, Downsample{texture, level});
  }
}

}  // namespace shadekiln
