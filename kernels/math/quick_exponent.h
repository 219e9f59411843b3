// Base-2 logarithms and powers, which in f32 take a GPU one instruction.
#pragma once

#include "kernels/math/scalar.h"

namespace shadekiln {

/// For a normal x. From 1/2 to 2, the GPU's f32 result is within 2⁻²².
template <std::floating_point T>
SK_HD inline T quick_log2(T x) {
#ifdef __CUDA_ARCH__
  if constexpr (std::same_as<T, float>) {
    asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
  } else
#endif
    return std::log2(x);
}

/// For a normal result.
template <std::floating_point T>
SK_HD inline T quick_exp2(T x) {
#ifdef __CUDA_ARCH__
  if constexpr (std::same_as<T, float>) {
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
  } else
#endif
    return std::exp2(x);
}

}  // namespace shadekiln
