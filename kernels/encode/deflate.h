// Deflate (RFC 1951) with no searching: its only matches are runs of one byte. Each lane turns a
// segment of the input into symbols, and one Huffman code serves the whole stream.
#pragma once

#include "kernels/encode/huffman.h"
#include "kernels/exec/atomics.h"
#include "kernels/exec/memory.h"

namespace shadekiln {

/// Within the longest match, which is 258.
inline constexpr uint32_t kSegmentBytes = 256;

/// A symbol, and the bits that follow its code.
struct Token {
  uint32_t symbol;
  uint32_t extra = 0;
  uint32_t extra_length = 0;

  /// The distance is always 1, whose code is one more bit: 0.
  SK_HD static Token run_of(uint32_t bytes) {
    const uint32_t above = bytes - 3;
    uint32_t shift = 0;
    while (above >> shift >= 8) ++shift;
    return {kEndOfBlock + 1 + 4 * shift + (above >> shift), above & ((1U << shift) - 1), shift + 1};
  }
};

/// One lane's share of a stream, which must be padded to a multiple of 16 bytes.
class Segment {
 public:
  SK_HD Segment(const uint8_t* stream, uint64_t length, uint64_t index)
      : bytes_(stream + min(index * kSegmentBytes, length)),
        size_(static_cast<uint32_t>(min<uint64_t>(stream + length - bytes_, kSegmentBytes))),
        is_first_(index == 0) {}

  [[nodiscard]] SK_HD uint32_t size() const { return size_; }

  /// Calls `visit(word, position)` for every four bytes.
  template <class Visit>
  SK_HD void each_word(const Visit& visit) const {
    struct alignas(16) Quad {
      uint32_t words[4];
    };
    for (uint32_t position = 0; position < size_; position += sizeof(Quad)) {
      const Quad quad = load(reinterpret_cast<const Quad*>(bytes_ + position));
      SK_UNROLL
      for (uint32_t i = 0; i < 4; ++i) {
        if (position + 4 * i < size_) visit(quad.words[i], position + 4 * i);
      }
    }
  }

  /// Calls `emit(token)`. Runs are found in whole words, which makes flat areas four times cheaper.
  template <class Emit>
  SK_HD void each_token(const Emit& emit) const {
    if (size_ == 0) return;
    uint32_t repeated = is_first_ ? 1 : bytes_[-1] * 0x01010101U;
    uint32_t run = 0;
    const auto end_run = [&] {
      if (run >= kShortestRun) emit(Token::run_of(run));
      for (uint32_t i = 0; run < kShortestRun && i < run; ++i) emit(Token{repeated & 0xffU});
      run = 0;
    };
    each_word([&](uint32_t word, uint32_t position) {
      if (word == repeated && position + 4 <= size_ && (position > 0 || !is_first_)) {
        run += 4;
        return;
      }
      end_run();
      SK_UNROLL
      for (uint32_t i = 0; i < 4; ++i) {
        if (position + i < size_) emit(Token{word >> 8 * i & 0xffU});
      }
      repeated = (word >> 24U) * 0x01010101U;
    });
    end_run();
  }

 private:
  static constexpr uint32_t kShortestRun = 8;

  const uint8_t* bytes_;
  uint32_t size_;
  bool is_first_;
};

/// Adds bits to memory that starts as zeros. Lanes may share the words at which they meet.
class BitWriter {
 public:
  SK_HD BitWriter(uint32_t* words, uint64_t first_bit)
      : word_(words + first_bit / 32), count_(first_bit % 32) {}
  BitWriter(const BitWriter&) = delete;
  BitWriter& operator=(const BitWriter&) = delete;
  SK_HD ~BitWriter() {
    if (pending_ != 0) atomic_xor(*word_, static_cast<uint32_t>(pending_));
  }

  /// At most 32.
  SK_HD void put(uint32_t bits, uint32_t count) {
    pending_ |= uint64_t{bits} << count_;
    count_ += count;
    if (count_ < 32) return;
    atomic_xor(*word_++, static_cast<uint32_t>(pending_));
    pending_ >>= 32U;
    count_ -= 32;
  }

  SK_HD void put(const Code* codes, const Token& token) {
    const Code code = codes[token.symbol];
    put(code.bits | token.extra << code.length, code.length + token.extra_length);
  }

  SK_HD void put_big_endian(uint32_t number) {
    for (int shift = 24; shift >= 0; shift -= 8) put(number >> shift & 0xffU, 8);
  }

 private:
  uint32_t* word_;
  uint64_t pending_ = 0;
  uint32_t count_;
};

inline constexpr uint32_t kBlockHeaderBits = 17 + 19 * 3 + (kSymbolCount + 2) * 4;

/// Begins the stream's only block. Code lengths go as plain numbers of four bits.
SK_HD inline void put_block_header(const Code* codes, BitWriter& writer) {
  writer.put(0b101, 3);  // The last block, with its own codes
  writer.put(kSymbolCount - 257, 5);
  writer.put(2 - 1, 5);  // Distance codes: some readers refuse one alone.
  writer.put(19 - 4, 4);
  for (int i = 0; i < 19; ++i) writer.put(i < 3 ? 0 : 4, 3);  // The three that repeat come first.
  for (int symbol = 0; symbol < kSymbolCount + 2; ++symbol)
    writer.put(reverse_bits(symbol < kSymbolCount ? codes[symbol].length : 1) >> 28U, 4);
}

}  // namespace shadekiln
