// Numbers of a stated type and byte order in a file's bytes.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "kernels/math/half.h"

namespace shadekiln {

static_assert(std::endian::native == std::endian::little);

struct BinaryType {
  char kind;  ///< 'i', 'u' or 'f'
  int size;   ///< 1, 2, 4 or 8 bytes; a float has at least 2.

  [[nodiscard]] double read(const char* bytes, bool big_endian) const {
    std::array<char, 8> little{};
    if (big_endian) std::reverse_copy(bytes, bytes + size, little.begin());
    else std::copy_n(bytes, size, little.begin());
    const auto bits = bit_cast<uint64_t>(little);
    if (kind == 'u') return static_cast<double>(bits);
    const int unused = 64 - 8 * size;
    if (kind == 'i') return static_cast<double>(static_cast<int64_t>(bits << unused) >> unused);
    if (size == 2) return static_cast<double>(Half::from_bits(static_cast<uint16_t>(bits)));
    return size == 4 ? bit_cast<float>(static_cast<uint32_t>(bits)) : bit_cast<double>(bits);
  }
};

}  // namespace shadekiln
