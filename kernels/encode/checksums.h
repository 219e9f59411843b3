// CRC-32 and Adler-32, in forms that let many lanes each take a piece of one message.
#pragma once

#include <cstdint>

#include "kernels/exec/portable.h"

namespace shadekiln {

/// CRCs are polynomials over GF(2), with x⁰ in the top bit.
SK_HD constexpr uint32_t crc_times_x(uint32_t crc) {
  return crc >> 1U ^ ((crc & 1U) != 0 ? 0xedb88320U : 0);
}

SK_HD constexpr uint32_t crc_after_byte(uint32_t crc, uint32_t byte) {
  crc ^= byte;
  for (int bit = 0; bit < 8; ++bit) crc = crc_times_x(crc);
  return crc;
}

SK_HD constexpr uint32_t crc_product(uint32_t a, uint32_t b) {
  uint32_t product = 0;
  for (; a != 0; a <<= 1U, b = crc_times_x(b)) product ^= (a >> 31U) != 0 ? b : 0;
  return product;
}

/// What a piece's CRC adds to the whole message's, given how many pieces of `Bytes` follow it.
template <uint32_t Bytes>
SK_HD inline uint32_t crc_before_pieces(uint32_t crc, uint64_t pieces) {
  constexpr uint32_t kOnePiece = [] {
    uint32_t power = 1U << 31U;
    for (uint32_t i = 0; i < Bytes; ++i) power = crc_after_byte(power, 0);
    return power;
  }();
  for (uint32_t power = kOnePiece; pieces != 0; pieces >>= 1U, power = crc_product(power, power)) {
    if ((pieces & 1U) != 0) crc = crc_product(crc, power);
  }
  return crc;
}

/// Adler-32's two sums, without its initial 1. Those of a message's pieces add up.
template <class Word>
struct AdlerSums {
  static constexpr uint32_t kModulus = 65521;
  Word bytes;
  Word weighted;  ///< Each byte times its distance from the end, the last one's being 1

  /// Those of a piece, as its share of a message that goes on for `rest` bytes.
  [[nodiscard]] SK_HD AdlerSums before(uint64_t rest) const {
    const Word sum = bytes % kModulus;
    return {sum,
            (weighted % kModulus + sum * static_cast<Word>(rest % kModulus) % kModulus) % kModulus};
  }

  [[nodiscard]] SK_HD uint32_t checksum(uint64_t length) const {
    return static_cast<uint32_t>((weighted + length) % kModulus << 16U | (bytes + 1) % kModulus);
  }
};

}  // namespace shadekiln
