// Arithmetic that is rounded in the same way wherever it is compiled in. nvcc fuses other products
// into additions as it sees fit.
#pragma once

#include "kernels/math/vector.h"

namespace shadekiln {

/// A product that is never fused into an addition.
SK_HD inline float unfused_product(float a, float b) {
#ifdef __CUDA_ARCH__
  return __fmul_rn(a, b);
#else
  return a * b;
#endif
}

/// a × b + c, rounded in the same way wherever it is called. A baseline x86 has no fused
/// instruction.
SK_HD inline float multiply_add(float a, float b, float c) {
#ifdef __CUDA_ARCH__
  return __fmaf_rn(a, b, c);
#else
  return a * b + c;
#endif
}

SK_HD inline float ordered_dot(const Vec3f& a, const Vec3f& b) {
  return multiply_add(a.z, b.z, multiply_add(a.y, b.y, unfused_product(a.x, b.x)));
}

SK_HD inline Vec3f ordered_cross(const Vec3f& a, const Vec3f& b) {
  return {multiply_add(a.y, b.z, -unfused_product(a.z, b.y)),
          multiply_add(a.z, b.x, -unfused_product(a.x, b.z)),
          multiply_add(a.x, b.y, -unfused_product(a.y, b.x))};
}

SK_HD inline Vec3f ordered_product(const glm::mat3& m, const Vec3f& v) {
  const auto row = [&](int i) { return ordered_dot({m[0][i], m[1][i], m[2][i]}, v); };
  return {row(0), row(1), row(2)};
}

}  // namespace shadekiln
