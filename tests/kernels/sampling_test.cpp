#include <gtest/gtest.h>

#include <set>

#include "host/render/sample_pattern.h"
#include "kernels/camera/camera_rays.h"
#include "kernels/math/sobol.h"

namespace shadekiln {
namespace {

TEST(SamplePattern, EveryPowerOfTwoOfItsFirstPointsIsStratified) {
  for (const int samples : {16, 64, 256}) {
    const std::vector<Vec2i> pattern = sample_pattern(samples);
    for (int count = 2; count <= samples; count *= 2) {
      for (int columns = 1; columns <= count; columns *= 2) {
        std::set<std::pair<int, int>> cells;
        for (int i = 0; i < count; ++i)
          cells.emplace(pattern[i].x * columns / kSubpixels,
                        pattern[i].y * (count / columns) / kSubpixels);
        EXPECT_EQ(cells.size(), count) << samples << " samples, " << columns << " columns";
      }
    }
  }
}

TEST(Sobol, ItsPointsAreSciPys) {
  // Of scipy.stats.qmc.Sobol(17, scramble=False), times 1024. It counts in Gray code.
  constexpr std::array<uint32_t, kSobolDimensions> kPoint1000{
      225, 99, 531, 693, 287, 929, 47, 921, 513, 71, 87, 261, 165, 393, 147, 379, 737};
  constexpr uint32_t kIndex = 1000 ^ (1000 >> 1);
  for (int dimension = 0; dimension < kSobolDimensions; ++dimension)
    EXPECT_EQ(reverse_bits(sobol_digits(dimension, kIndex)) >> 22U, kPoint1000.at(dimension))
        << dimension;
}

}  // namespace
}  // namespace shadekiln
