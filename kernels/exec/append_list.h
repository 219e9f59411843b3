// A list that lanes append to, in no particular order.
#pragma once

#include "kernels/exec/atomics.h"

namespace shadekiln {

/// In device memory: its length, then its entries.
struct AppendList {
  uint32_t* words;

  [[nodiscard]] SK_HD uint32_t size() const { return words[0]; }
  SK_HD uint32_t operator[](uint32_t index) const { return words[1 + index]; }
  SK_HD void append(uint32_t entry) const { words[1 + atomic_increment(words[0])] = entry; }
};

}  // namespace shadekiln
