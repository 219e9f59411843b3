// What lets one function compile for both the CPU and the GPU.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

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

// Inlines all that a function calls, as nvcc does anyway. GCC would pass vectors through memory.
#ifdef __CUDA_ARCH__
#define SK_FLATTEN
#else
#define SK_FLATTEN __attribute__((flatten))
#endif

#ifdef __CUDA_ARCH__
#define SK_UNROLL _Pragma("unroll")
#define SK_NO_UNROLL _Pragma("unroll 1")
#else
#define SK_UNROLL
#define SK_NO_UNROLL
#endif

namespace shadekiln {

template <class To, class From>
SK_HD inline To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof(To));
  return to;
}

/// Stops nvcc from working these out again in every turn of the loop that follows.
template <class... Values>
SK_HD inline void keep_in_registers([[maybe_unused]] Values&... values) {
#ifdef __CUDA_ARCH__
  const auto keep = []<class Value>(Value& value) {
    if constexpr (std::is_pointer_v<Value>) asm volatile("" : "+l"(value));
    else if constexpr (std::is_floating_point_v<Value>) asm volatile("" : "+f"(value));
    else asm volatile("" : "+r"(value));
  };
  (keep(values), ...);
#endif
}

SK_HD inline uint32_t bit_count(uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  return __builtin_popcount(bits);
#endif
}

template <class Integer>
SK_HD constexpr Integer divide_rounding_up(Integer value, Integer divisor) {
  return (value + divisor - 1) / divisor;
}

}  // namespace shadekiln
