// The arrays and queues that carry work from one kernel to the next. On the CPU each belongs to one
// thread.
#pragma once

#include "kernels/exec/atomics.h"
#include "kernels/exec/memory.h"

namespace shadekiln {

/// An array of structs. On the GPU it has a plane for each 16 bytes of them, so that a warp reads
/// and writes whole lines, and the parts that a kernel ignores cost it nothing.
template <class T>
struct PlanarArray {
  struct alignas(16) Word {
    uint32_t bits[4];
  };
  struct Words {
    Word at[sizeof(T) / sizeof(Word)];
  };

  Word* words;
  uint32_t capacity;

  /// The same kernel must not have written it.
  SK_HD T operator[](uint32_t index) const {
    Words parts;
    SK_UNROLL
    for (uint32_t i = 0; i < sizeof(T) / sizeof(Word); ++i) parts.at[i] = load(word(index, i));
    return bit_cast<T>(parts);
  }

  SK_HD void set(uint32_t index, const T& value) const {
    const auto parts = bit_cast<Words>(value);
    SK_UNROLL
    for (uint32_t i = 0; i < sizeof(T) / sizeof(Word); ++i) store(word(index, i), parts.at[i]);
  }

  /// Only the 16 bytes that hold the one at `Offset`.
  template <size_t Offset>
  SK_HD void set_part(uint32_t index, const T& value) const {
    store(word(index, Offset / sizeof(Word)), bit_cast<Words>(value).at[Offset / sizeof(Word)]);
  }

  /// One of several arrays that lie one after another.
  [[nodiscard]] SK_HD PlanarArray nth(uint32_t n) const {
    return {words + size_t{n} * capacity * (sizeof(T) / sizeof(Word)), capacity};
  }

 private:
  [[nodiscard]] SK_HD Word* word(uint32_t index, uint32_t i) const {
#ifdef __CUDA_ARCH__
    return words + (i * capacity + index);
#else
    return words + (index * (sizeof(T) / sizeof(Word)) + i);
#endif
  }
};

/// How many entries a queue has. Each has a cache line to itself, since atomics on one line take
/// turns.
struct alignas(128) QueueCounter {
  uint32_t size;
  uint32_t taken;  ///< By a kernel whose lanes help themselves

  /// The position of a new entry.
  SK_HD uint32_t grow() { return increment(size); }
  /// The position of the next entry, which is `size` or more if none is left.
  SK_HD uint32_t take() { return increment(taken); }

 private:
  SK_HD static uint32_t increment(uint32_t& counter) {
#ifdef __CUDA_ARCH__
    return increment_in_groups(counter);
#else
    return counter++;
#endif
  }
};

/// Its entries are in no particular order.
template <class Entry>
struct WorkQueue {
  Entry* entries;
  QueueCounter* counter;

  SK_HD void push(const Entry& entry) const { store(entries + counter->grow(), entry); }
  SK_HD Entry operator[](uint32_t position) const { return load(entries + position); }
};

}  // namespace shadekiln
