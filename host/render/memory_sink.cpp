#include "host/render/memory_sink.h"

namespace shadekiln {
namespace {

class MemorySink final : public FrameSink {
 public:
  [[nodiscard]] Delivery delivery(const OutputSpec& /*output*/) const override {
    return {.pixels = true};
  }

  std::function<void()> store(BatchSlot& slot) override {
    return [this, &slot] {
      for (size_t frame = 0; frame < slot.batch().frames.size(); ++frame) {
        frames.push_back(
            {slot.batch().settings().image.size, slot.batch().frames[frame].camera, {}});
        for (const OutputSpec& spec : slot.outputs())
          frames.back().images[spec.output] = slot.image(spec.output, frame);
      }
    };
  }

  std::vector<RenderedFrame> frames;
};

}  // namespace

std::vector<RenderedFrame> render_to_memory(Device& device, const Job& job,
                                            const RenderOptions& options) {
  MemorySink sink;
  Renderer(device, job, options).run(sink);
  return std::move(sink.frames);
}

double share_within(const RenderedFrame& a, const RenderedFrame& b, int steps) {
  const int pixels = a.size.x * a.size.y;
  int close = 0;
  for (int i = 0; i < pixels; ++i) {
    const auto color = [&](const RenderedFrame& frame) {
      return Vec4<int>(frame.at<Vec4<uint8_t>>(Output::kRgb, {i % a.size.x, i / a.size.x}));
    };
    close += all(lessThanEqual(glm::abs(color(a) - color(b)), Vec4<int>(steps))) ? 1 : 0;
  }
  return static_cast<double>(close) / pixels;
}

}  // namespace shadekiln
