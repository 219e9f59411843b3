// COLMAP's text model, with points on the surfaces for Gaussian splatting to start from.
#include <glm/gtc/quaternion.hpp>

#include "host/dataset/exports/surface_points.h"

namespace shadekiln {
namespace {

/// Gaussian splatting and COLMAP look in the first, and nerfstudio in the second.
constexpr std::array kModelFolders{"sparse/0/", "colmap/sparse/0/"};

class ColmapLayout final : public LayoutWithPoints {
 public:
  ColmapLayout() : LayoutWithPoints("colmap") {}

  [[nodiscard]] std::string caution(const Job& job) const override {
    bool is_off_center = false;
    job.for_each_case([&](const SceneSpec& scene) {
      for (uint64_t view = 0; view < scene.cameras.size(); ++view)
        is_off_center = is_off_center || !is_centered(scene.cameras.at(view), scene);
    });
    return is_off_center ? "a principal point is off the centre, which Inria's Gaussian splatting "
                           "ignores; nerfstudio's splatfacto heeds it"
                         : "";
  }

  [[nodiscard]] std::vector<std::string> index_names(const Json& description) const override {
    std::vector<std::string> names = split_names(description);
    names.insert(names.end(), kUsualSplits.begin(), kUsualSplits.end());
    for (std::string& name : names) name += "_list.txt";
    for (const std::string folder : kModelFolders) {
      for (const char* file : {"cameras.txt", "images.txt", "points3D.txt"})
        names.push_back(folder + file);
    }
    return names;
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
      images += fmt::format("{} {} {} {} {} {} {} {} {} {}\n", image_id, turn.w, turn.x, turn.y,
                            turn.z, shift.x, shift.y, shift.z, known->second, image_name(entry));
      size_t in_image = 0;
      for (const auto& [pixel, position, color] : points_of(entry, request)) {
        images += fmt::format("{}{} {} {}", in_image > 0 ? " " : "", pixel.x, pixel.y, ++point_id);
        points +=
            fmt::format("{} {} {} {} {:g} {:g} {:g} 0 {} {}\n", point_id, position.x, position.y,
                        position.z, color.x, color.y, color.z, image_id, in_image++);
      }
      images += "\n";
    }
    for (const std::string folder : kModelFolders) {
      request.write(folder + "cameras.txt", cameras);
      request.write(folder + "images.txt", images);
      request.write(folder + "points3D.txt", points);
      if (request.is_version_1()) return;
    }
    for (const auto& [split, entries] : views_by_split(request)) {
      std::string names;
      for (const Json* entry : entries) names += image_name(*entry) + "\n";
      request.write(split + "_list.txt", names);
    }
  }

 private:
  static std::string image_name(const Json& entry) {
    return std::filesystem::path(IndexRequest::local_path(entry, "rgb")).filename();
  }
};

}  // namespace

std::unique_ptr<Layout> colmap_layout() { return std::make_unique<ColmapLayout>(); }

}  // namespace shadekiln
