#include "tests/support/rendering.h"

#include <glm/matrix.hpp>

namespace shadekiln {

std::vector<Vec2i> Picture::pixels() const {
  std::vector<Vec2i> all;
  all.reserve(static_cast<size_t>(size.x) * size.y);
  for (int i = 0; i < size.x * size.y; ++i) all.emplace_back(i % size.x, i / size.x);
  return all;
}

Vec3d Picture::mean_radiance() const {
  Vec3d sum(0);
  for (const Vec2i& pixel : pixels()) sum += radiance(pixel);
  return sum / static_cast<double>(size.x * size.y);
}

std::map<uint32_t, int> Picture::instance_counts() const {
  std::map<uint32_t, int> counts;
  for (const Vec2i& pixel : pixels()) ++counts[instance(pixel)];
  return counts;
}

Vec3d Picture::back_project(const Vec2i& pixel, double depth) const {
  const Lens& lens = camera.lens;
  const double y = (pixel.y + 0.5 - lens.center.y) / lens.focal.y;
  const double x = (pixel.x + 0.5 - lens.center.x - lens.skew * y) / lens.focal.x;
  return camera.position +
         camera.axes * (lens.orthographic ? Vec3d(x, y, depth) : Vec3d(x, y, 1) * depth);
}

double Picture::depth_of_floor(const Vec2i& pixel, double height) const {
  const double start = back_project(pixel, 0).y;
  return (height - start) / (back_project(pixel, 1).y - start);
}

testing::AssertionResult is_near(const Vec3d& actual, const Vec3d& expected, double absolute,
                                 double relative) {
  if (all(lessThanEqual(glm::abs(actual - expected), absolute + relative * glm::abs(expected))))
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << yaml_of(actual) << " is not near " << yaml_of(expected);
}

std::vector<Picture> RenderTest::render_on(Device& device, const std::string& yaml,
                                           const RenderOptions& options) {
  Node document = parse_document(yaml, "job.yaml");
  if (document.find("outputs") == nullptr) {
    assign(document,
           "outputs={rgb: png, radiance: npy, depth: npy, normal: npy, instance: npy, mask: png}");
  }
  if (GetParam().ends_with("_traced")) assign(document, "render.method=trace");
  const Job job(std::move(document), path(""));
  launched_.clear();
  device.observe_launches([this](const char* kernel) {
    const std::scoped_lock lock(launched_mutex_);
    launched_.insert(kernel);
  });
  std::vector<Picture> pictures;
  for (RenderedFrame& frame : render_to_memory(device, job, options))
    pictures.push_back({std::move(frame)});
  return pictures;
}

bool RenderTest::reached(std::string_view kernel) const {
  return std::ranges::any_of(launched_, [&](std::string_view name) {
    return name.find(kernel) != std::string_view::npos;
  });
}

void expect_same_bytes(const std::vector<Picture>& a, const std::vector<Picture>& b) {
  ASSERT_EQ(a.size(), b.size());
  for (size_t i = 0; i < a.size(); ++i) ASSERT_TRUE(a[i].images == b[i].images) << "frame " << i;
}

double rms_difference(const Picture& a, const Picture& b) {
  double sum = 0;
  for (const Vec2i& pixel : a.pixels()) sum += mean(square(a.radiance(pixel) - b.radiance(pixel)));
  return std::sqrt(sum / (a.size.x * a.size.y));
}

std::string square_image(int side, int samples, const std::string& more_render_keys) {
  return fmt::format("image: {{width: {0}, height: {0}}}\nrender: {{samples: {1}, {2}}}\n", side,
                     samples, more_render_keys);
}

std::string yaml_of(const Vec3d& v) { return fmt::format("[{}, {}, {}]", v.x, v.y, v.z); }

}  // namespace shadekiln
