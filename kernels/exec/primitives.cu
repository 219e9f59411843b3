#include <algorithm>
#include <numeric>
#include <vector>

#include "kernels/exec/primitives.h"

#ifdef __CUDACC__
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "kernels/exec/cuda_check.h"
#endif

namespace shadekiln {

void sort_by_key([[maybe_unused]] const Executor& executor, uint64_t* keys, uint32_t* values,
                 size_t count, [[maybe_unused]] const Scratch& scratch) {
#ifdef __CUDACC__
  if (executor.on_gpu) {
    // CUB sorts from one place to another. Its working memory comes last, and aligns itself.
    const auto sort = [&](void* memory, size_t& bytes, const uint64_t* from_keys,
                          const uint32_t* from_values) {
      SK_CUDA(cub::DeviceRadixSort::SortPairs(memory, bytes, from_keys, keys, from_values, values,
                                              static_cast<uint32_t>(count), 0, 64,
                                              executor.stream));
    };
    size_t bytes = 0;
    sort(nullptr, bytes, nullptr, nullptr);
    auto* from_keys =
        static_cast<uint64_t*>(scratch(count * (sizeof(*keys) + sizeof(*values)) + bytes));
    auto* from_values = reinterpret_cast<uint32_t*>(from_keys + count);
    SK_CUDA(cudaMemcpyAsync(from_keys, keys, count * sizeof(*keys), cudaMemcpyDefault,
                            executor.stream));
    SK_CUDA(cudaMemcpyAsync(from_values, values, count * sizeof(*values), cudaMemcpyDefault,
                            executor.stream));
    sort(from_values + count, bytes, from_keys, from_values);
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
    size_t bytes = 0;
    const auto scan = [&](void* memory) {
      SK_CUDA(cub::DeviceScan::InclusiveSum(memory, bytes, values, static_cast<uint32_t>(count),
                                            executor.stream));
    };
    scan(nullptr);
    scan(scratch(bytes));
    return;
  }
#endif
  std::inclusive_scan(values, values + count, values);
}

}  // namespace shadekiln
