// Sampling of the highlight (n·h)^p.
#pragma once

#include "kernels/models/support/model.h"
#include "kernels/models/terms/halfway.h"

namespace shadekiln {

template <class T>
struct BlinnLobe {
  T exponent;

  /// Roughly what the highlight reflects of uniform light.
  [[nodiscard]] SK_HD T albedo() const { return T(8) / (exponent + T(4)); }

  [[nodiscard]] SK_HD Vec3<T> sample(const Vec3<T>& v, const Vec2<T>& u) const {
    return mirror(v, sample_cosine_power(exponent, u.x, on_circle(T(1), u.y)));
  }

  [[nodiscard]] SK_HD T pdf(const Vec3<T>& l, const Vec3<T>& v) const {
    return mirrored_pdf(l, v, [&](const Vec3<T>& h) { return cosine_power_pdf(h, exponent); });
  }
};

}  // namespace shadekiln
