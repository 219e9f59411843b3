// Union-find.
#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

namespace shadekiln {

class DisjointSets {
 public:
  explicit DisjointSets(size_t count) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  /// The member that stands for this one's set.
  uint32_t find(uint32_t member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  void join(uint32_t a, uint32_t b) {
    const uint32_t root = find(b);
    parents_[find(a)] = root;
  }

 private:
  std::vector<uint32_t> parents_;
};

}  // namespace shadekiln
