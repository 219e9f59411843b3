#include "host/render/sample_pattern.h"

#include <algorithm>
#include <numeric>

#include "kernels/math/random.h"
#include "kernels/scene/batch_view.h"

namespace shadekiln {

std::vector<Vec2i> sample_pattern(int count) {
  // Hammersley's points, with every other digit flipped to take them off the diagonal.
  std::vector<uint32_t> columns(count);
  std::iota(columns.begin(), columns.end(), 0);
  std::ranges::sort(columns, {},
                    [](uint32_t column) { return reverse_bits(column) ^ 0x55555555U; });
  const auto center = [&](uint32_t cell) { return (2 * cell + 1) * (kSubpixels / 2) / count; };
  std::vector<Vec2i> offsets;
  offsets.reserve(count);
  for (const uint32_t column : columns)
    offsets.emplace_back(center(column), center(offsets.size()));
  return offsets;
}

}  // namespace shadekiln
