// An RGBA look-up table over two cosines, which a model reads in place of a formula.
#pragma once

#include "kernels/math/vector.h"

namespace shadekiln {

struct Table {
  const Vec4f* texels = nullptr;  ///< Row 0 is v = -1. Null where the model has no table.
  int width = 0;
  int height = 0;
  /// How far inside the table's border -1 and 1 lie, in texels: 0 for an image, as a GPU
  /// samples it, and 0.5 for a baked table, whose outer texels hold the formula's end values.
  float inset = 0;

  [[nodiscard]] SK_HD bool empty() const { return texels == nullptr; }

  /// One channel, filtered bilinearly and clamped at the border.
  template <class T>
  [[nodiscard]] SK_HD T read(int channel, T u, T v) const {
    return apply([&](auto a, auto b) { return filter(channel, a, b); }, u, v);
  }

 private:
  template <class T>
  [[nodiscard]] SK_HD T filter(int channel, T u, T v) const {
    const auto position = [&](T coordinate, int size) {
      const T centre = T(0.5) * T(size - 1);
      return clamp(centre + coordinate * (T(0.5) * T(size) - T(inset)), T(0), T(size - 1));
    };
    const T x = position(u, width);
    const T y = position(v, height);
    const int left = static_cast<int>(x);
    const int low = static_cast<int>(y);
    const auto row = [&](int index) {
      const Vec4f* line = texels + static_cast<size_t>(index) * width;
      const T weight = x - T(left);
      return T(line[left][channel]) * (T(1) - weight) +
             T(line[min(left + 1, width - 1)][channel]) * weight;
    };
    return row(low) * (T(1) - (y - T(low))) + row(min(low + 1, height - 1)) * (y - T(low));
  }
};

}  // namespace shadekiln
