#pragma once

#include "kernels/math/vector.h"

namespace shadekiln {

/// The direction need not be of unit length.
struct Ray {
  Vec3f origin;
  Vec3f direction;

  [[nodiscard]] SK_HD Vec3f at(float t) const { return origin + direction * t; }
};

}  // namespace shadekiln
