// Rendering where memory is short, or is not pooled.
#include "host/dataset/dataset_renderer.h"
#include "host/job/load_job.h"
#include "tests/support/fixtures.h"

namespace shadekiln {
namespace {

/// Another device, which gives no large block of host memory.
class ShortOfPinnedMemory final : public Device {
 public:
  ShortOfPinnedMemory(Device& real, size_t largest) : real_(real), largest_(largest) {}

  [[nodiscard]] bool is_gpu() const override { return real_.is_gpu(); }
  [[nodiscard]] std::string id() const override { return real_.id(); }
  [[nodiscard]] std::string name() const override { return real_.name(); }
  void wait() override { real_.wait(); }

 private:
  std::unique_ptr<Queue> open_queue(QueueKind kind) override { return real_.make_queue(kind); }
  void* try_allocate(size_t bytes, Memory memory) override {
    return memory == Memory::kHost && bytes > largest_ ? nullptr : real_.allocate(bytes, memory);
  }
  void deallocate(void* data, Memory memory) noexcept override { real_.release(data, 0, memory); }

  Device& real_;
  size_t largest_;
};

class Memories : public DeviceTest {
 protected:
  /// Its frames are noise, so their PNG files take far more host memory than anything else does.
  std::map<std::string, std::string> render_on(Device& device, const std::string& folder) {
    const Job job = load_job(write("job.yaml", R"(image: {width: 96, height: 96}
render: {samples: 1}
objects: [{shape: {each: [knot, sphere]}}, {shape: plane, scale: 9, translate: [0, -1, 0]}]
cameras: [{hemisphere: 20}])"));
    const RenderOptions options{.batch = 8,
                                .warn = [&](const std::string& text) { warnings += text; }};
    const DatasetOptions dataset{.layout = "webdataset", .png = "kernels"};
    EXPECT_EQ(write_dataset(path(folder), job, std::array{&device}, dataset, options).rendered, 40);
    return folder_contents(path(folder));
  }

  std::string warnings;
};

TEST_P(Memories, RunningOutOfPinnedMemoryShrinksTheBatch) {
  const auto expected = render_on(device(), "plenty");
  ShortOfPinnedMemory scarce(device(), 50'000);
  EXPECT_TRUE(render_on(scarce, "scarce") == expected);
  EXPECT_THAT(warnings, HasSubstr("batches were cut to"));
  ShortOfPinnedMemory hopeless(device(), 5000);
  EXPECT_THROW(render_on(hopeless, "hopeless"), OutOfMemory);
}

TEST_P(Memories, ACardWithoutPoolsGivesTheSameFrames) {
  if (!device().is_gpu()) GTEST_SKIP() << "only a GPU has memory pools";
  EXPECT_TRUE(render_on(*open_gpu(0, false), "unpooled") == render_on(device(), "pooled"));
}

TEST_ON_BOTH_DEVICES(Memories);

}  // namespace
}  // namespace shadekiln
