// An orthonormal basis: the local frame in which models are evaluated.
#pragma once

#include "kernels/math/vector.h"

namespace shadekiln {

template <class T>
struct Basis {
  Vec3<T> tangent;
  Vec3<T> bitangent;
  Vec3<T> normal;

  /// Any basis about a unit normal (Duff et al. 2017, "Building an Orthonormal Basis, Revisited").
  SK_HD static Basis about(const Vec3<T>& n) {
    const T sign = select(n.z < T(0), T(-1), T(1));
    const T a = T(-1) / (sign + n.z);
    const T b = n.x * n.y * a;
    return {
        {T(1) + sign * n.x * n.x * a, sign * b, -sign * n.x}, {b, sign + n.y * n.y * a, -n.y}, n};
  }

  [[nodiscard]] SK_HD Vec3<T> to_local(const Vec3<T>& v) const {
    return {dot(v, tangent), dot(v, bitangent), dot(v, normal)};
  }

  [[nodiscard]] SK_HD Vec3<T> to_world(const Vec3<T>& v) const {
    return tangent * v.x + bitangent * v.y + normal * v.z;
  }
};

}  // namespace shadekiln
