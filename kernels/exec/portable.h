// What lets one function compile for both the CPU and the GPU.
#pragma once

#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
#define SK_HD __host__ __device__
#else
#define SK_HD
#endif

// For bulky code that is rare or has many callers, to spare registers and compile time.
#ifdef __CUDACC__
#define SK_NOINLINE __noinline__
#else
#define SK_NOINLINE __attribute__((noinline))
#endif

#ifdef __CUDA_ARCH__
#define SK_UNROLL _Pragma("unroll")
#else
#define SK_UNROLL
#endif

namespace shadekiln {

template <class To, class From>
SK_HD inline To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof(To));
  return to;
}

template <class Integer>
SK_HD constexpr Integer divide_rounding_up(Integer value, Integer divisor) {
  return (value + divisor - 1) / divisor;
}

}  // namespace shadekiln
