#include "host/render/sample_pattern.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "kernels/camera/camera_rays.h"
#include "kernels/math/sobol.h"

namespace shadekiln {

std::vector<Vec2i> sample_pattern(int count) {
  // Hammersley's points, with every other digit flipped to take them off the diagonal.
  std::vector<uint32_t> columns(count);
  std::iota(columns.begin(), columns.end(), 0);
  std::ranges::sort(columns, {},
                    [](uint32_t column) { return reverse_bits(column) ^ 0x55555555U; });
  const auto center = [&](uint32_t cell) { return (2 * cell + 1) * (kSubpixels / 2) / count; };
  // Taking the rows in this order makes every aligned run of 2ⁿ points a stratified
  // set of its own (Ahmed et al. 2023, "Analysis and Synthesis of Digital Dyadic Sequences").
  const uint32_t cells = std::bit_ceil(static_cast<uint32_t>(count));
  std::vector<Vec2i> offsets;
  offsets.reserve(count);
  for (uint32_t i = 0; i < cells; ++i) {
    const uint32_t row =
        pascal_digits(static_cast<uint32_t>(uint64_t{reverse_bits(i)} * cells >> 32U));
    if (row < columns.size()) offsets.emplace_back(center(columns[row]), center(row));
  }
  return offsets;
}

}  // namespace shadekiln
