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

/// Launch it over one index.
struct EmptyTheList {
  AppendList list;
  SK_HD void operator()(size_t /*index*/) const { list.words[0] = 0; }
};

}  // namespace shadekiln
