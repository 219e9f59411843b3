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

SK_HD inline Rgbf map_radiance(const EnvironmentMap& map, const Vec2f& position) {
  const Vec2i low(floor(position.x - 0.5F), floor(position.y - 0.5F));
  const Vec2f weight = position - 0.5F - Vec2f(low);
  const int left = low.x < 0 ? map.size.x - 1 : low.x;
  const int right = low.x + 1 >= map.size.x ? 0 : low.x + 1;
  const auto row = [&](int y) {
    const Texel<float>* line =
        map.texels + static_cast<size_t>(clamp(y, 0, map.size.y - 1)) * map.size.x;
    return mix(Rgbf(load(line + left).rgba), Rgbf(load(line + right).rgba), weight.x);
  };
  return mix(row(low.y), row(low.y + 1), weight.y);
}

/// Per steradian, within one texel.
SK_HD inline float map_pdf(const EnvironmentMap& map, const Vec2i& texel, const Vec3f& direction) {
  const float probability =
      probability_of(map.row_cdf, texel.y) *
      probability_of(map.column_cdfs + static_cast<size_t>(texel.y) * map.size.x, texel.x);
  const float sine = sqrt(square(direction.x) + square(direction.z));
  return probability * static_cast<float>(map.size.x * map.size.y) /
         (2 * kPiF * kPiF * max(sine, 1e-7F));
}

struct MapSample {
  Vec3f direction;
  Rgbf radiance;
  float pdf;
};

SK_HD inline MapSample look_up(const EnvironmentMap& map, const Vec3f& direction) {
  const Vec2f position = map_position(map, direction);
  return {direction, map_radiance(map, position),
          map_pdf(map, glm::min(Vec2i(position), map.size - 1), direction)};
}

SK_HD inline MapSample sample_map(const EnvironmentMap& map, const Vec2f& u) {
  const CdfDraw row = draw_from(map.row_cdf, map.size.y, u.y);
  const CdfDraw column =
      draw_from(map.column_cdfs + static_cast<size_t>(row.index) * map.size.x, map.size.x, u.x);
  const Vec2i texel(column.index, row.index);
  const Vec2f position = Vec2f(texel) + Vec2f(column.remainder, row.remainder);
  const Vec2f angles = position / Vec2f(map.size);
  const Vec2f around = on_circle(sin_pi(angles.y), angles.x);
  const Vec3f direction(around.y, cos_pi(angles.y), -around.x);
  return {direction, map_radiance(map, position), map_pdf(map, texel, direction)};
}

}  // namespace shadekiln
