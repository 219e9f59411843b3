// The halfway vector, and sampling by way of it.
#pragma once

#include "kernels/math/sampling.h"

namespace shadekiln {

template <class T>
struct Halfway {
  Vec3<T> h;  ///< Zero where l = -v.
  T cosine;   ///< v·h, which equals l·h, taken from |l + v| so that it is the same both ways
};

template <class T>
SK_HD inline Halfway<T> halfway(const Vec3<T>& l, const Vec3<T>& v) {
  const DirectionAndLength<T> sum = direction_and_length(l + v);
  return {sum.direction, min(T(0.5) * sum.length, T(1))};
}

/// The density of `mirror(v, h)`, given that of h over the upper hemisphere. A normal that faces
/// away from v mirrors it just as its opposite does, so `density` gets the one that points up.
template <class T, class Density>
SK_HD inline T mirrored_pdf(const Vec3<T>& l, const Vec3<T>& v, const Density& density) {
  const Halfway<T> half = halfway(l, v);
  const Vec3<T> upward = select(half.h.z < T(0), -half.h, half.h);
  return where(half.cosine > T(0), finite(density(upward) / (T(4) * half.cosine)));
}

/// Samplers of visible normals need a viewer above the horizon; an interpolated normal can put it
/// below.
template <class T>
SK_HD inline Vec3<T> above_horizon(const Vec3<T>& v) {
  return {v.x, v.y, max(abs(v.z), T(1e-4))};
}

}  // namespace shadekiln
