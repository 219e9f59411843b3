#include "kernels/encode/quantize.h"
#include "kernels/exec/atomics.h"
#include "kernels/exec/launch.h"

namespace shadekiln {

namespace {

/// A block takes a stretch of one image's values.
struct Stretch {
  static constexpr int kLanes = 256;
  static constexpr size_t kValues = size_t{16} * kLanes;
  LabelBatch batch;

  /// Calls `visit(index)` with positions in the whole batch.
  template <class Visit>
  SK_HD void each_value(const Grid& block, int lane, const Visit& visit) const {
    const size_t end = min((block.x + 1) * kValues, batch.values_per_image);
    for (size_t i = block.x * kValues + lane; i < end; i += kLanes)
      visit(block.y * batch.values_per_image + i);
  }
};

struct FindFarthest : Stretch {
  struct Shared {
    float farthest[kLanes];
  };

  SK_HD void operator()(Block<kLanes> block, Shared& shared) const {
    block.phase([&](int lane) {
      float farthest = 0;
      each_value(block.index, lane, [&](size_t i) {
        farthest = max(static_cast<const float*>(batch.first.values)[i], farthest);
      });
      shared.farthest[lane] = farthest;
    });
    block.each_lane([&](int lane) {
      if (lane > 0) return;
      float farthest = 0;
      for (const float value : shared.farthest) farthest = max(farthest, value);
      // Floats that are not negative are ordered as their bits are.
      atomic_max(batch.farthest[block.index.y], bit_cast<uint32_t>(farthest));
    });
  }
};

struct Quantize : Stretch {
  SK_HD void operator()(Block<kLanes> block) const {
    LabelImage image = batch.first;
    if (image.quantity == Quantity::kLength && image.scale == 0)
      image.scale =
          finest_scale(bit_cast<float>(static_cast<uint32_t>(batch.farthest[block.index.y])));
    block.each_lane([&](int lane) {
      each_value(block.index, lane, [&](size_t i) {
        if (image.largest > UINT8_MAX)
          static_cast<uint16_t*>(batch.integers)[i] = image.integer_at(i);
        else static_cast<uint8_t*>(batch.integers)[i] = image.integer_at(i);
      });
    });
  }
};

}  // namespace

void quantize(const Executor& executor, const LabelBatch& batch) {
  const Grid grid{
      static_cast<uint32_t>(divide_rounding_up(batch.values_per_image, Stretch::kValues)),
      batch.count};
  if (batch.first.quantity == Quantity::kLength) launch(executor, grid, FindFarthest{batch});
  launch(executor, grid, Quantize{batch});
}

}  // namespace shadekiln
