// Axis-aligned boxes.
#pragma once

#include "kernels/math/vector.h"

namespace shadekiln {

struct Box {
  Vec3f low;
  Vec3f high;

  [[nodiscard]] SK_HD Box joined(const Box& other) const {
    return {{min(low.x, other.low.x), min(low.y, other.low.y), min(low.z, other.low.z)},
            {max(high.x, other.high.x), max(high.y, other.high.y), max(high.z, other.high.z)}};
  }

  [[nodiscard]] SK_HD float half_area() const {
    const Vec3f size = high - low;
    return size.x * size.y + size.z * (size.x + size.y);
  }
};

/// Boxes are grown by this share of their coordinates, and rays by this share of their origin's.
/// That is more than rounding can move a triangle, so no box hides a hit.
inline constexpr float kBoxMargin = 0x1p-20F;

SK_HD inline Box with_margin(const Box& box) {
  const float margin = kBoxMargin * max(max_magnitude(box.low), max_magnitude(box.high));
  return {box.low - margin, box.high + margin};
}

}  // namespace shadekiln
