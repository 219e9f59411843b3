// Atomic operations with relaxed ordering. A phase or a launch must end before others read.
#pragma once

#include <atomic>

#include "kernels/exec/portable.h"

namespace shadekiln {

/// Not for shared memory.
SK_HD inline void atomic_max(uint64_t& target, uint64_t value) {
#ifdef __CUDA_ARCH__
  asm volatile("red.global.max.u64 [%0], %1;" : : "l"(&target), "l"(value) : "memory");
#else
  const std::atomic_ref<uint64_t> shared(target);
  uint64_t seen = shared.load(std::memory_order_relaxed);
  while (seen < value && !shared.compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
  }
#endif
}

/// Any number of lanes may set a flag at once. Reading first keeps them from queueing up at its
/// cache line.
SK_HD inline void set_flag(uint8_t& flag) {
#ifdef __CUDA_ARCH__
  if (flag == 0) flag = 1;
#else
  const std::atomic_ref<uint8_t> shared(flag);
  if (shared.load(std::memory_order_relaxed) == 0) shared.store(1, std::memory_order_relaxed);
#endif
}

/// Returns the value before the addition.
template <class Word>
SK_HD inline Word atomic_add(Word& sum, Word value) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Word) == 8)
    return atomicAdd(reinterpret_cast<unsigned long long*>(&sum), value);
  else return atomicAdd(&sum, value);
#else
  return std::atomic_ref<Word>(sum).fetch_add(value, std::memory_order_relaxed);
#endif
}

SK_HD inline uint32_t atomic_increment(uint32_t& counter) { return atomic_add(counter, 1U); }

SK_HD inline void atomic_xor(uint32_t& target, uint32_t bits) {
#ifdef __CUDA_ARCH__
  atomicXor(&target, bits);
#else
  std::atomic_ref<uint32_t>(target).fetch_xor(bits, std::memory_order_relaxed);
#endif
}

#ifdef __CUDA_ARCH__
/// The lanes of a warp that give the same `key` must add the same `value` to the same `sum`. One of
/// them adds for all.
template <class Word, class Key>
__device__ inline Word add_for_group(Word& sum, Word value, Key key) {
  const uint32_t group = __match_any_sync(__activemask(), key);
  const int before = __popc(group & ((1U << threadIdx.x % 32) - 1));
  const Word first = before == 0 ? atomic_add(sum, value * __popc(group)) : 0;
  return __shfl_sync(group, first, __ffs(static_cast<int>(group)) - 1) + value * before;
}
#endif

/// An increment where a warp's lanes share a few counters.
SK_HD inline uint32_t increment_in_groups(uint32_t& counter) {
#ifdef __CUDA_ARCH__
  return add_for_group(counter, 1U, static_cast<uint32_t>(reinterpret_cast<uintptr_t>(&counter)));
#else
  return atomic_increment(counter);
#endif
}

/// An addition where a warp's lanes add a few distinct values to one sum.
SK_HD inline uint64_t add_in_groups(uint64_t& sum, uint64_t value) {
#ifdef __CUDA_ARCH__
  return add_for_group(sum, value, static_cast<uint32_t>(value));
#else
  return atomic_add(sum, value);
#endif
}

/// For memory that one block owns. Returns the value before.
SK_HD inline uint32_t max_in_block(uint32_t& target, uint32_t value) {
#ifdef __CUDA_ARCH__
  return atomicMax(&target, value);
#else
  const uint32_t before = target;
  if (value > before) target = value;
  return before;
#endif
}

SK_HD inline void or_in_block(uint32_t& target, uint32_t bits) {
#ifdef __CUDA_ARCH__
  atomicOr(&target, bits);
#else
  target |= bits;
#endif
}

/// An increment for memory that one block owns: on the CPU its lanes take turns on one thread.
SK_HD inline int increment_in_block(int& counter) {
#ifdef __CUDA_ARCH__
  return atomicAdd(&counter, 1);
#else
  return counter++;
#endif
}

}  // namespace shadekiln
