#include <algorithm>
#include <numeric>
#include <vector>

#include "kernels/exec/primitives.h"

#ifdef __CUDACC__
#include <thrust/execution_policy.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#endif

namespace shadekiln {

#ifdef __CUDACC__
namespace {

/// Each of these algorithms makes one temporary allocation.
struct ScratchAllocator {
  using value_type = char;
  const Scratch& scratch;

  char* allocate(std::ptrdiff_t bytes) { return static_cast<char*>(scratch(bytes)); }
  void deallocate(char* /*data*/, size_t /*bytes*/) {}
};

}  // namespace
#endif

void sort_by_key([[maybe_unused]] const Executor& executor, uint64_t* keys, uint32_t* values,
                 size_t count, [[maybe_unused]] const Scratch& scratch) {
#ifdef __CUDACC__
  if (executor.on_gpu) {
    ScratchAllocator allocator{scratch};
    thrust::stable_sort_by_key(thrust::cuda::par_nosync(allocator).on(executor.stream), keys,
                               keys + count, values);
    return;
  }
#endif
  using Pair = std::pair<uint64_t, uint32_t>;
  std::vector<Pair> pairs(count);
  for (size_t i = 0; i < count; ++i) pairs[i] = {keys[i], values[i]};
  std::ranges::stable_sort(pairs, {}, &Pair::first);
  for (size_t i = 0; i < count; ++i) std::tie(keys[i], values[i]) = pairs[i];
}

void inclusive_sum([[maybe_unused]] const Executor& executor, uint32_t* values, size_t count,
                   [[maybe_unused]] const Scratch& scratch) {
#ifdef __CUDACC__
  if (executor.on_gpu) {
    ScratchAllocator allocator{scratch};
    thrust::inclusive_scan(thrust::cuda::par_nosync(allocator).on(executor.stream), values,
                           values + count, values);
    return;
  }
#endif
  std::inclusive_scan(values, values + count, values);
}

}  // namespace shadekiln
