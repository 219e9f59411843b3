// Values in fewer bits, for records that many lanes write and read.
#pragma once

#include "kernels/math/vector.h"

namespace shadekiln {

/// The top half of an f32: its whole range, and 8 bits of precision.
struct BFloat16 {
  uint16_t bits;

  /// Rounded away from zero.
  SK_HD static BFloat16 of(float value) {
    return {static_cast<uint16_t>((bit_cast<uint32_t>(value) + 0xffffU) >> 16U)};
  }
  [[nodiscard]] SK_HD float value() const { return bit_cast<float>(uint32_t{bits} << 16U); }
};

/// A unit vector on the unfolded octahedron. The axes are exact, and the rest within 1e-4.
struct PackedDirection {
  int16_t x;
  int16_t y;

  SK_HD static PackedDirection of(const Vec3f& v) {
    const Vec2f on_face = Vec2f(v) * (kSteps / max(abs(v.x) + abs(v.y) + abs(v.z), FLT_MIN));
    const Vec2f flat = v.z < 0 ? folded(on_face) : on_face;
    const auto rounded = [](float value) {
      return static_cast<int16_t>(value + std::copysign(0.5F, value));
    };
    return {rounded(flat.x), rounded(flat.y)};
  }

  [[nodiscard]] SK_HD Vec3f value() const {
    const Vec2f flat(x, y);
    const float z = kSteps - abs(flat.x) - abs(flat.y);
    const Vec3f v(z < 0 ? folded(flat) : flat, z);
    return v * inverse_sqrt(dot(v, v));
  }

 private:
  static constexpr float kSteps = 16384;

  SK_HD static Vec2f folded(const Vec2f& p) {
    return {std::copysign(kSteps - abs(p.y), p.x), std::copysign(kSteps - abs(p.x), p.y)};
  }
};

}  // namespace shadekiln
