// Reads and writes of whole structs in device memory.
#pragma once

#include "kernels/exec/portable.h"

namespace shadekiln {

/// Reads a struct that no thread is writing from device memory, 16 bytes at a time. nvcc would read
/// glm's vectors one component at a time. The parts that go unused are not read.
template <class T>
  requires(alignof(T) == 16)
SK_HD inline T load(const T* source) {
#ifdef __CUDA_ARCH__
  struct {
    uint4 words[sizeof(T) / 16];
  } parts;
  SK_UNROLL
  for (size_t i = 0; i < sizeof(T) / 16; ++i) {
    const uint4* word = reinterpret_cast<const uint4*>(source) + i;
    uint4& part = parts.words[i];
    asm("ld.global.nc.v4.u32 {%0, %1, %2, %3}, [%4];"
        : "=r"(part.x), "=r"(part.y), "=r"(part.z), "=r"(part.w)
        : "l"(word));
  }
  return bit_cast<T>(parts);
#else
  return *source;
#endif
}

#ifdef __CUDA_ARCH__
template <class T>
using WordOf = std::conditional_t<alignof(T) == 16, uint4,
                                  std::conditional_t<alignof(T) == 8, uint2, uint32_t>>;
#endif

template <class T>
  requires(alignof(T) == sizeof(T) && (sizeof(T) == 4 || sizeof(T) == 8))
SK_HD inline T load(const T* source) {
#ifdef __CUDA_ARCH__
  return bit_cast<T>(__ldg(reinterpret_cast<const WordOf<T>*>(source)));
#else
  return *source;
#endif
}

/// Writes a struct to device memory in the same way.
template <class T>
SK_HD inline void store(T* target, const T& value) {
#ifdef __CUDA_ARCH__
  using Word = WordOf<T>;
  struct Parts {
    Word words[sizeof(T) / sizeof(Word)];
  };
  const auto parts = bit_cast<Parts>(value);
  SK_UNROLL
  for (size_t i = 0; i < sizeof(T) / sizeof(Word); ++i)
    __stwb(reinterpret_cast<Word*>(target) + i, parts.words[i]);
#else
  *target = value;
#endif
}

/// As `load`, for a struct that an earlier phase of the same kernel may have written.
template <class T>
SK_HD inline T load_fresh(const T* source) {
  static_assert(alignof(T) == 16);
#ifdef __CUDA_ARCH__
  struct {
    uint4 words[sizeof(T) / 16];
  } parts;
  SK_UNROLL
  for (size_t i = 0; i < sizeof(T) / 16; ++i)
    parts.words[i] = __ldca(reinterpret_cast<const uint4*>(source) + i);
  return bit_cast<T>(parts);
#else
  return *source;
#endif
}

}  // namespace shadekiln
