// Coloured points on the surfaces that a frame shows, for Gaussian splatting to start from.
#pragma once

#include "host/dataset/exports/multi_view.h"

namespace shadekiln {

struct CloudPoint {
  Vec2d pixel;
  Vec3d position;  ///< In the world
  Vec3d color;     ///< 8-bit sRGB
};

/// Each frame keeps its share of a scene's points, as rows of an array in the file "points".
class LayoutWithPoints : public MultiViewLayout {
 public:
  using MultiViewLayout::MultiViewLayout;

  void adapt(Job& job) const override;
  [[nodiscard]] bool reads(Output output) const override {
    return output == Output::kRgb || output == Output::kDepth;
  }
  std::vector<FrameFile> make_files(const FinishedFrame& frame, Json& entry) const override;

 protected:
  /// None for a frame that has no such file.
  static std::vector<CloudPoint> points_of(const Json& entry, const IndexRequest& request);
};

}  // namespace shadekiln
