// Looking up and importance-sampling an environment map, in the map's own axes.
#pragma once

#include "kernels/exec/memory.h"
#include "kernels/math/cdf.h"
#include "kernels/math/sampling.h"
#include "kernels/scene/light.h"

namespace shadekiln {

/// In texels. The left edge is -z, a quarter along is +x, and the middle is +z.
SK_HD inline Vec2f map_position(const EnvironmentMap& map, const Vec3f& direction) {
  const float turns = std::atan2(direction.x, -direction.z) * (0.5F / kPiF);
  const float down =
      std::atan2(sqrt(square(direction.x) + square(direction.z)), direction.y) * (1 / kPiF);
  return Vec2f(saturate(turns - floor(turns)), saturate(down)) * Vec2f(map.size);
}

/// Interpolated between texels: the radiance, and then the density with which the position is
/// drawn.
SK_HD inline Vec4f map_value(const EnvironmentMap& map, const Vec2f& position) {
  const Vec2i low(floor(position.x - 0.5F), floor(position.y - 0.5F));
  const Vec2f weight = position - 0.5F - Vec2f(low);
  const int left = low.x < 0 ? map.size.x - 1 : low.x;
  const int right = low.x + 1 >= map.size.x ? 0 : low.x + 1;
  const auto row = [&](int y) {
    const Texel<float>* line =
        map.texels + static_cast<size_t>(clamp(y, 0, map.size.y - 1)) * map.size.x;
    return glm::mix(load(line + left).rgba, load(line + right).rgba, weight.x);
  };
  return glm::mix(row(low.y), row(low.y + 1), weight.y);
}

struct MapSample {
  Vec3f direction;
  Rgbf radiance;
  float pdf;  ///< Per steradian

  SK_HD static MapSample at(const EnvironmentMap& map, const Vec2f& position,
                            const Vec3f& direction) {
    const Vec4f value = map_value(map, position);
    const float sine = sqrt(square(direction.x) + square(direction.z));
    return {direction, Rgbf(value), value.w / (2 * kPiF * kPiF * max(sine, 1e-7F))};
  }
};

SK_HD inline MapSample look_up(const EnvironmentMap& map, const Vec3f& direction) {
  return MapSample::at(map, map_position(map, direction), direction);
}

/// From -1 to 1, with the density 1 - |x|.
SK_HD inline float sample_tent(float u) { return u < 0.5F ? sqrt(2 * u) - 1 : 1 - sqrt(2 - 2 * u); }

/// Interpolation spreads a texel's light as a tent, and so does this. A sun of a few texels is then
/// drawn just as it shines.
SK_HD inline MapSample sample_map(const EnvironmentMap& map, const Vec2f& u) {
  const CdfSample row = sample_cdf(map.row_cdf, map.size.y, u.y);
  const CdfSample column =
      sample_cdf(map.column_cdfs + static_cast<size_t>(row.index) * map.size.x, map.size.x, u.x);
  const Vec2f size = map.size;
  Vec2f angles = (Vec2f(column.index, row.index) + 0.5F +
                  Vec2f(sample_tent(column.remainder), sample_tent(row.remainder))) /
                 size;
  // The map wraps round, and its first and last rows reach to the poles.
  angles = {angles.x - floor(angles.x), 1 - abs(1 - abs(angles.y))};
  const Vec2f around = on_circle(sin_pi(angles.y), angles.x);
  return MapSample::at(map, angles * size, {around.y, cos_pi(angles.y), -around.x});
}

}  // namespace shadekiln
