// Renders a job written in a test, and keeps its images in memory.
#pragma once

#include <mutex>
#include <set>

#include "host/render/memory_sink.h"
#include "tests/support/fixtures.h"

namespace shadekiln {

using Rgba8 = Vec4<uint8_t>;

struct Picture : RenderedFrame {
  [[nodiscard]] Rgba8 rgb(const Vec2i& pixel) const { return at<Rgba8>(Output::kRgb, pixel); }
  [[nodiscard]] Vec3d radiance(const Vec2i& pixel) const {
    return at<Vec3f>(Output::kRadiance, pixel);
  }
  [[nodiscard]] Vec3d normal(const Vec2i& pixel) const { return at<Vec3f>(Output::kNormal, pixel); }
  [[nodiscard]] double depth(const Vec2i& pixel) const { return at<float>(Output::kDepth, pixel); }
  [[nodiscard]] uint32_t instance(const Vec2i& pixel) const {
    return at<uint32_t>(Output::kInstance, pixel);
  }

  [[nodiscard]] std::vector<Vec2i> pixels() const;
  [[nodiscard]] Vec3d mean_radiance() const;
  [[nodiscard]] std::map<uint32_t, int> instance_counts() const;
  /// The world-space point at a depth along a pixel centre's ray, from K and the pose alone.
  [[nodiscard]] Vec3d back_project(const Vec2i& pixel, double depth) const;
  /// Where that ray meets the plane y = `height`: its depth, which is negative behind the camera.
  [[nodiscard]] double depth_of_floor(const Vec2i& pixel, double height = 0) const;
};

testing::AssertionResult is_near(const Vec3d& actual, const Vec3d& expected, double absolute,
                                 double relative = 0);

class RenderTest : public DeviceTest {
 protected:
  /// Files are relative to the scratch folder. A job without `outputs` gets all of them.
  std::vector<Picture> render_on(Device& device, const std::string& yaml,
                                 const RenderOptions& options = {});
  std::vector<Picture> render_all(const std::string& yaml, const RenderOptions& options = {}) {
    return render_on(device(), yaml, options);
  }
  Picture render(const std::string& yaml) { return render_all(yaml).at(0); }
  /// Whether the last job launched a kernel whose type has this in its name.
  [[nodiscard]] bool reached(std::string_view kernel) const;

 private:
  std::mutex launched_mutex_;
  std::set<std::string_view> launched_;
};

void expect_same_bytes(const std::vector<Picture>& a, const std::vector<Picture>& b);
/// The root of the mean squared difference in radiance.
double rms_difference(const Picture& a, const Picture& b);

/// The first lines of a job.
std::string square_image(int side, int samples = 1, const std::string& more_render_keys = "");
std::string yaml_of(const Vec3d& v);

}  // namespace shadekiln
