#include "host/dataset/exports/surface_points.h"

#include "host/base/npy.h"

namespace shadekiln {
namespace {

/// The numbers of a CloudPoint.
constexpr size_t kPointColumns = 8;

std::string surface_points(const FinishedFrame& frame) {
  constexpr uint64_t kPointsPerScene = 50'000;
  const auto depths = frame.pixels<float>(Output::kDepth);
  const auto colors = frame.pixels<Vec4<uint8_t>>(Output::kRgb);
  std::vector<int> seen;
  for (int i = 0; i < std::ssize(depths); ++i) {
    if (depths[i] > 0) seen.push_back(i);
  }
  const size_t count =
      min<size_t>(seen.size(), divide_rounding_up(kPointsPerScene, frame.job.view_count()));
  const Camera& camera = frame.frame().camera;
  std::vector<double> rows;
  for (size_t k = 0; k < count; ++k) {
    // One from each of `count` equal stretches.
    const size_t first = k * seen.size() / count;
    const int i =
        seen[first + hash(static_cast<uint32_t>(frame.frame().view), static_cast<uint32_t>(k)) %
                         ((k + 1) * seen.size() / count - first)];
    const Vec2d pixel = Vec2d(Vec2i(i % frame.size().x, i / frame.size().x)) + 0.5;
    const Vec3d point =
        camera.position + camera.axes * Vec3d((pixel - camera.lens.center) / camera.lens.focal, 1) *
                              double{depths[i]};
    const Vec3d color = colors[i];
    rows.insert(rows.end(),
                {pixel.x, pixel.y, point.x, point.y, point.z, color.x, color.y, color.z});
  }
  return encode_npy("<f8", {count, kPointColumns},
                    {reinterpret_cast<const char*>(rows.data()), rows.size() * sizeof(double)});
}

}  // namespace

void LayoutWithPoints::adapt(Job& job) const {
  MultiViewLayout::adapt(job);
  require_image(job, Output::kDepth);
}

std::vector<FrameFile> LayoutWithPoints::make_files(const FinishedFrame& frame, Json& entry) const {
  std::vector<FrameFile> files = MultiViewLayout::make_files(frame, entry);
  files.push_back(
      {"points",
       fmt::format("{}points/{:04}.npy", entry["folder"].get<std::string>(), frame.frame().view),
       surface_points(frame)});
  return files;
}

std::vector<CloudPoint> LayoutWithPoints::points_of(const Json& entry,
                                                    const IndexRequest& request) {
  std::vector<CloudPoint> points;
  if (!entry.at("files").contains("points")) return points;
  const std::vector<double> rows =
      parse_npy(entry["files"]["points"].get<std::string>(), request.read(entry, "points")).values;
  for (size_t i = 0; i + kPointColumns <= rows.size(); i += kPointColumns) {
    const double* row = &rows[i];
    points.push_back({{row[0], row[1]}, {row[2], row[3], row[4]}, {row[5], row[6], row[7]}});
  }
  return points;
}

}  // namespace shadekiln
