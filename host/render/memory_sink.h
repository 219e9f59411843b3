// Keeps a job's frames in host memory, for jobs that are small.
#pragma once

#include <cstring>

#include "host/render/renderer.h"

namespace shadekiln {

struct RenderedFrame {
  Vec2i size;
  Camera camera;
  std::map<Output, std::string> images;  ///< Laid out as BatchSlot gives them.

  template <class Pixel>
  [[nodiscard]] Pixel at(Output output, const Vec2i& pixel) const {
    Pixel value;
    const size_t index = static_cast<size_t>(pixel.y) * size.x + pixel.x;
    std::memcpy(&value, &images.at(output).at(index * sizeof(Pixel)), sizeof(Pixel));
    return value;
  }
};

std::vector<RenderedFrame> render_to_memory(Device& device, const Job& job,
                                            const RenderOptions& options = {});

/// The share of pixels whose 8-bit rgb differs by at most `steps` in every channel.
double share_within(const RenderedFrame& a, const RenderedFrame& b, int steps);

}  // namespace shadekiln
