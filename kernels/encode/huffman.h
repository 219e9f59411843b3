// Fits a prefix code to the counts of deflate's symbols (RFC 1951, section 3.2).
#pragma once

#include "kernels/exec/launch.h"
#include "kernels/math/random.h"
#include "kernels/math/scalar.h"

namespace shadekiln {

/// Bytes, the end of the block, then the lengths of matches.
inline constexpr int kSymbolCount = 286;
inline constexpr int kEndOfBlock = 256;

/// Bits in the order of writing, from the lowest.
struct alignas(4) Code {
  uint16_t bits;
  uint16_t length;
};

/// One block's shared memory, and the work that it does there.
class HuffmanFitter {
 public:
  /// At least two symbols must occur. Those that do not get the length 0.
  template <int Lanes>
  SK_HD void fit(Block<Lanes> block, const uint32_t* counts, Code* codes) {
    block.phase([&](int lane) {
      for (int symbol = lane; symbol < kSymbolCount; symbol += Lanes) {
        counts_[symbol] = counts[symbol];
        lengths_[symbol] = 0;
      }
    });
    block.phase([&](int lane) {
      for (int symbol = lane; symbol < kSymbolCount; symbol += Lanes)
        by_count_[rank_of(symbol)] = symbol;
    });
    block.phase([&](int lane) {
      if (lane != 0) return;
      uint32_t total = 0;
      for (const uint32_t count : counts_) total += count;
      // Raising the rarest counts flattens the tree. A code of 16 bits needs a share under 1/1597,
      // so this ends by the time that the floor is 1/1024 of the total.
      uint32_t least = total >> kMaxLength;
      while (!find_lengths(least)) least = 2 * least + 1;
    });
    block.each_lane([&](int lane) {
      for (int symbol = lane; symbol < kSymbolCount; symbol += Lanes)
        codes[symbol] = code_of(symbol);
    });
  }

 private:
  static constexpr int kMaxLength = 15;

  [[nodiscard]] SK_HD int rank_of(int symbol) const {
    int rank = 0;
    for (int other = 0; other < kSymbolCount; ++other)
      rank +=
          counts_[other] < counts_[symbol] || (counts_[other] == counts_[symbol] && other < symbol)
              ? 1
              : 0;
    return rank;
  }

  /// Huffman's method with two queues: the sorted leaves, and the inner nodes, which are made in
  /// order of weight. False if a code is too long.
  SK_HD bool find_lengths(uint32_t least) {
    int first_leaf = 0;
    while (counts_[by_count_[first_leaf]] == 0) ++first_leaf;
    for (int i = first_leaf; i < kSymbolCount; ++i) weights_[i] = max(counts_[by_count_[i]], least);
    const int root = 2 * kSymbolCount - first_leaf - 2;
    for (int made = kSymbolCount, leaf = first_leaf, inner = kSymbolCount; made <= root; ++made) {
      const auto take_lightest = [&] {
        const bool is_leaf =
            leaf < kSymbolCount && (inner == made || weights_[leaf] <= weights_[inner]);
        const int node = is_leaf ? leaf++ : inner++;
        parents_[node] = made;
        return weights_[node];
      };
      const uint32_t first = take_lightest();
      weights_[made] = first + take_lightest();
    }
    uint32_t* depths = weights_;
    depths[root] = 0;
    for (int node = root - 1; node >= first_leaf; --node) {
      depths[node] = depths[parents_[node]] + 1;
      if (depths[node] > kMaxLength) return false;
      if (node < kSymbolCount) lengths_[by_count_[node]] = depths[node];
    }
    return true;
  }

  /// A canonical code starts where those that are shorter, or as long and earlier, have ended.
  [[nodiscard]] SK_HD Code code_of(int symbol) const {
    const uint16_t length = lengths_[symbol];
    uint32_t taken = 0;  // Of 2³²
    for (int other = 0; other < kSymbolCount; ++other) {
      const uint32_t its = lengths_[other];
      if (its > 0 && (its < length || (its == length && other < symbol))) taken += 1U << (32 - its);
    }
    return {static_cast<uint16_t>(reverse_bits(taken)), length};
  }

  uint32_t counts_[kSymbolCount];
  uint32_t weights_[2 * kSymbolCount];
  uint16_t parents_[2 * kSymbolCount];
  uint16_t by_count_[kSymbolCount];
  uint8_t lengths_[kSymbolCount];
};

}  // namespace shadekiln
