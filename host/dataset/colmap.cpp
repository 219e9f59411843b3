// COLMAP's text model, with points on the surfaces for Gaussian splatting to start from.
#include <glm/gtc/quaternion.hpp>

#include "host/base/npy.h"
#include "host/dataset/multi_view.h"

namespace shadekiln {
namespace {

/// A row of a frame's points: x and y in the image, x, y and z in the world, then 8-bit sRGB.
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

class ColmapLayout final : public MultiViewLayout {
 public:
  ColmapLayout() : MultiViewLayout("colmap") {}

  void adapt(Job& job) const override {
    MultiViewLayout::adapt(job);
    require_image(job, Output::kDepth);
  }

  [[nodiscard]] bool reads(Output output) const override {
    return output == Output::kRgb || output == Output::kDepth;
  }

  std::vector<FrameFile> make_files(const FinishedFrame& frame, Json& entry) const override {
    std::vector<FrameFile> files = MultiViewLayout::make_files(frame, entry);
    files.push_back(
        {"points",
         fmt::format("{}points/{:04}.npy", entry["folder"].get<std::string>(), frame.frame().view),
         surface_points(frame)});
    return files;
  }

  void make_indexes(const IndexRequest& request) const override {
    std::string cameras = "# CAMERA_ID MODEL WIDTH HEIGHT fx fy cx cy\n";
    std::string images =
        "# IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME, then a line of X Y POINT3D_ID\n";
    std::string points = "# POINT3D_ID X Y Z R G B ERROR IMAGE_ID POINT2D_IDX\n";
    std::map<std::string, size_t> camera_ids;
    size_t point_id = 0;
    for (const Json& entry : request.entries) {
      const Camera camera = camera_from_json(entry.at("camera"));
      const Lens& lens = camera.lens;
      const auto [known, added] = camera_ids.try_emplace(
          fmt::format("PINHOLE {} {} {} {} {} {}", entry.at("width").get<int>(),
                      entry.at("height").get<int>(), lens.focal.x, lens.focal.y, lens.center.x,
                      lens.center.y),
          camera_ids.size() + 1);
      if (added) cameras += fmt::format("{} {}\n", known->second, known->first);

      const uint64_t image_id = entry.at("view").get<uint64_t>() + 1;
      const glm::dquat turn = normalize(quat_cast(transpose(camera.axes)));
      const Vec3d shift = -(turn * camera.position);
      images += fmt::format(
          "{} {} {} {} {} {} {} {} {} {}\n", image_id, turn.w, turn.x, turn.y, turn.z, shift.x,
          shift.y, shift.z, known->second,
          std::filesystem::path(IndexRequest::local_path(entry, "rgb")).filename().string());
      const std::vector<double> rows =
          parse_npy("a frame's points", request.read(entry, "points")).values;
      for (size_t i = 0; i < rows.size() / kPointColumns; ++i) {
        const double* row = &rows[i * kPointColumns];
        images += fmt::format("{}{} {} {}", i > 0 ? " " : "", row[0], row[1], ++point_id);
        points += fmt::format("{} {} {} {} {:g} {:g} {:g} 0 {} {}\n", point_id, row[2], row[3],
                              row[4], row[5], row[6], row[7], image_id, i);
      }
      images += "\n";
    }
    request.write("sparse/0/cameras.txt", cameras);
    request.write("sparse/0/images.txt", images);
    request.write("sparse/0/points3D.txt", points);
  }
};

}  // namespace

std::unique_ptr<Layout> colmap_layout() { return std::make_unique<ColmapLayout>(); }

}  // namespace shadekiln
