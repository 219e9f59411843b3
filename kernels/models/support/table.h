// An RGBA look-up table over two cosines, which a model reads in place of a formula.
#pragma once

#include "kernels/math/vector.h"

namespace shadekiln {

struct Table {
  const Vec4f* texels = nullptr;  ///< Row 0 is v = -1. Null where the model has no table.
  int width = 0;
  int height = 0;
  /// How far inside the table's border -1 and 1 lie, in texels: 0 for an image, as a GPU samples
  /// it, and 0.5 for a baked table, whose outer texels hold the formula's end values.
  float inset = 0;

  [[nodiscard]] SK_HD bool empty() const { return texels == nullptr; }

  /// One channel, filtered bilinearly and clamped at the border. It takes 1 - v, because a
  /// highlight lies at v = 1, where v itself has too few digits.
  template <class T>
  [[nodiscard]] SK_HD T read(int channel, T u, T one_minus_v) const {
    return apply([&](auto a, auto b) { return filter(channel, a, b); }, u, one_minus_v);
  }

 private:
  template <class T>
  struct Neighbors {
    int first;
    int second;
    T weight;  ///< Of the second
  };

  /// The texels around `from` + `offset`. Keeping the two apart keeps the offset's digits.
  template <class T>
  SK_HD static Neighbors<T> neighbors(float from, T offset, int size) {
    const T position = T(from - floor(from)) + offset;
    const int first = static_cast<int>(floor(from)) + static_cast<int>(floor(position));
    return {clamp(first, 0, size - 1), clamp(first + 1, 0, size - 1), position - floor(position)};
  }

  template <class T>
  [[nodiscard]] SK_HD T filter(int channel, T u, T one_minus_v) const {
    const auto texels_per_unit = [&](int size) { return T(0.5) * T(size) - T(inset); };
    const Neighbors<T> x =
        neighbors(0.5F * static_cast<float>(width - 1), u * texels_per_unit(width), width);
    const Neighbors<T> down =
        neighbors(inset - 0.5F, one_minus_v * texels_per_unit(height), height);
    const auto row = [&](int from_top) {
      const Vec4f* line = texels + static_cast<size_t>(height - 1 - from_top) * width;
      return T(line[x.first][channel]) * (T(1) - x.weight) + T(line[x.second][channel]) * x.weight;
    };
    return row(down.first) * (T(1) - down.weight) + row(down.second) * down.weight;
  }
};

}  // namespace shadekiln
