// A light, in world space.
#pragma once

#include "kernels/math/vector.h"

namespace shadekiln {

enum class LightType : uint8_t { kDirectional, kPoint };

struct alignas(16) Light {
  Vec3f place;  ///< The unit vector towards a directional light, or a point light's position.
  LightType type;
  Rgbf power;  ///< Irradiance, or intensity.
};

}  // namespace shadekiln
