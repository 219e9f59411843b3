#include "host/render/look.h"

#include "host/base/files.h"
#include "host/base/npy.h"
#include "host/job/load_job.h"
#include "tests/support/rendering.h"

namespace shadekiln {
namespace {

// With SHADEKILN_PIN_LOOK set, it writes the pictures of a look that has none yet.
TEST(Look, TheLookIsPinned) {
  constexpr size_t kSide = 16;
  const std::unique_ptr<Device> cpu = open_cpu();
  std::vector<float> values;
  const Job job = load_job("tests/data/looks/job.yaml");
  for (const RenderedFrame& frame : render_to_memory(*cpu, job)) {
    const auto* radiance =
        reinterpret_cast<const float*>(frame.images.at(Output::kRadiance).data());
    values.insert(values.end(), radiance, radiance + 3 * kSide * kSide);
    for (const char byte : frame.images.at(Output::kRgb))
      values.push_back(static_cast<float>(static_cast<uint8_t>(byte)) / 255);
  }

  const fs::path file = fmt::format("tests/data/looks/{}.npy", kLook);
  if (std::getenv("SHADEKILN_PIN_LOOK") != nullptr && !fs::exists(file)) {
    write_file(file, encode_npy("<f4", {job.frame_count(), 7 * kSide * kSide},
                                {reinterpret_cast<const char*>(values.data()), 4 * values.size()}));
  }
  const std::vector<double> pinned = read_npy(file).values;
  ASSERT_EQ(values.size(), pinned.size());
  // Rounding can send a single path elsewhere, so a few values of each picture may differ.
  const size_t per_frame = values.size() / job.frame_count();
  for (size_t frame = 0; frame < job.frame_count(); ++frame) {
    size_t differing = 0;
    for (size_t i = frame * per_frame; i < (frame + 1) * per_frame; ++i)
      differing += std::abs(values[i] - pinned[i]) > max(pinned[i], 1.0) * 1.01 / 255 ? 1 : 0;
    EXPECT_LE(differing, per_frame / 100) << "picture " << frame << " has changed; raise kLook";
  }
}

}  // namespace
}  // namespace shadekiln
