// The transforms files of NeRF's synthetic scenes, and of nerfstudio.
#include "host/dataset/exports/surface_points.h"

namespace shadekiln {
namespace {

/// Both formats' cameras look down −z, with +y up.
Json opengl_pose(const Json& entry) {
  Json pose = entry.at("camera").at("camera_to_world");
  for (int row = 0; row < 3; ++row) {
    for (const int column : {1, 2})
      pose.at(row).at(column) = 0 - pose.at(row).at(column).get<double>();
  }
  return pose;
}

void require_usual_splits(const Job& job, std::string_view format) {
  const std::optional<Split>& split = job.split();
  if (!split) return;
  for (const auto& [name, share] : split->shares()) {
    if (name != "train" && name != "val" && name != "test")
      throw InputError("--format {} has the splits train, val and test, and no '{}'", format, name);
  }
}

class NerfLayout final : public MultiViewLayout {
 public:
  NerfLayout() : MultiViewLayout("nerf") {}

  void adapt(Job& job) const override {
    require_rgb(job, "nerf", {FileType::kPng});
    require_usual_splits(job, "nerf");
    for (const auto& draw : job.draws()) {
      const bool shapes_lens = draw->path.starts_with("image.width") ||
                               draw->path.starts_with("image.height") ||
                               draw->path.ends_with(".fov_y");
      if (draw->scope == DrawScope::kFrame && shapes_lens)
        refuse(fmt::format("views that differ in {}", draw->path));
    }
    MultiViewLayout::adapt(job);
  }

  std::vector<FrameFile> make_files(const FinishedFrame& frame, Json& entry) const override {
    // Readers fail on a split with no frames.
    static const Split usual({{"train", 0.8}, {"test", 0.1}, {"val", 0.1}});
    entry["split"] = usual.by_view(frame.frame().view, frame.job.view_count());
    return MultiViewLayout::make_files(frame, entry);
  }

  [[nodiscard]] std::vector<std::string> index_names(const Json& /*description*/) const override {
    return {"transforms_train.json", "transforms_val.json", "transforms_test.json"};
  }

  void make_indexes(const IndexRequest& request) const override {
    const Json& first = request.entries.front();
    const double angle = 2 * std::atan(first.at("width").get<double>() / 2 /
                                       camera_from_json(first.at("camera")).lens.focal.x);
    Splits splits = views_by_split(request);
    for (const std::string split : kUsualSplits) {
      Json frames = Json::array();
      for (const Json* entry : splits[split]) {
        const std::string file = IndexRequest::local_path(*entry, "rgb");
        frames.push_back({{"file_path", "./" + file.substr(0, file.rfind('.'))},
                          {"transform_matrix", opengl_pose(*entry)}});
      }
      request.write("transforms_" + split + ".json",
                    to_text({{"camera_angle_x", angle}, {"frames", frames}}, 2) + "\n");
    }
  }

 protected:
  void check_camera(const Camera& camera, const SceneSpec& scene) const override {
    MultiViewLayout::check_camera(camera, scene);
    const Lens& lens = camera.lens;
    if (scene.cameras.asset_cameras > 0 && scene.cameras.size() > 1)
      refuse("an asset's camera beside others, since all views share one lens");
    if (!is_centered(camera, scene))
      refuse("a principal point that is off the centre; nerfstudio can");
    if (lens.focal.x != lens.focal.y)
      refuse("pixels that are not square; nerfstudio and colmap can");
    if (scene.cameras.asset_cameras == 0 && lens.focal != scene.cameras.at(0).lens.focal)
      refuse("views with different lenses; nerfstudio and colmap can");
  }
};

class NerfstudioLayout final : public LayoutWithPoints {
 public:
  NerfstudioLayout() : LayoutWithPoints("nerfstudio") {}

  void adapt(Job& job) const override {
    require_usual_splits(job, "nerfstudio");
    // Millimetres, with a scene unit as a metre.
    if (std::ranges::count(job.outputs(), Output::kDepth, &OutputSpec::output) > 0)
      job.set_output({Output::kDepth, FileType::kPng16, 0.001});
    LayoutWithPoints::adapt(job);
  }

  [[nodiscard]] std::vector<std::string> index_names(const Json& /*description*/) const override {
    return {"transforms.json", "points.ply"};
  }

  void make_indexes(const IndexRequest& request) const override {
    const auto lens_of = [](const Json& entry) {
      const Lens lens = camera_from_json(entry.at("camera")).lens;
      return Json{{"fl_x", lens.focal.x}, {"fl_y", lens.focal.y},   {"cx", lens.center.x},
                  {"cy", lens.center.y},  {"w", entry.at("width")}, {"h", entry.at("height")}};
    };
    // A value at the top overrides the frames' own, so it is there only if they all agree.
    const Json first_lens = lens_of(request.entries.front());
    const bool one_lens = std::ranges::all_of(
        request.entries, [&](const Json& entry) { return lens_of(entry) == first_lens; });
    Json index{{"camera_model", "OPENCV"}};
    if (one_lens) index.update(first_lens);
    for (const Json& entry : request.entries) {
      Json frame{{"file_path", IndexRequest::local_path(entry, "rgb")},
                 {"transform_matrix", opengl_pose(entry)}};
      if (entry.at("files").contains("depth"))
        frame["depth_file_path"] = IndexRequest::local_path(entry, "depth");
      if (!one_lens) frame.update(lens_of(entry));
      // The splits' lists are filled in below; they come in the order of their first frames.
      if (entry.contains("split")) index[entry["split"].get<std::string>() + "_filenames"];
      index["frames"].push_back(frame);
    }
    for (const auto& [split, entries] : views_by_split(request)) {
      Json& files = index[split + "_filenames"] = Json::array();
      for (const Json* entry : entries) files.push_back(IndexRequest::local_path(*entry, "rgb"));
    }
    if (const std::string cloud = point_cloud(request); !cloud.empty()) {
      index["ply_file_path"] = "points.ply";
      request.write("points.ply", cloud);
    }
    request.write("transforms.json", to_text(index, 2) + "\n");
  }

 private:
  /// A binary PLY file of the training views' points. Empty if they have none.
  static std::string point_cloud(const IndexRequest& request) {
    std::string rows;
    size_t count = 0;
    for (const Json& entry : request.entries) {
      if (entry.value("split", "train") != "train") continue;
      for (const CloudPoint& point : points_of(entry, request)) {
        const Vec3f position = point.position;
        const Vec3<uint8_t> color = point.color;
        rows.append(reinterpret_cast<const char*>(&position), sizeof(position));
        rows.append(reinterpret_cast<const char*>(&color), sizeof(color));
        ++count;
      }
    }
    if (count == 0) return "";
    return fmt::format(
        "ply\nformat binary_little_endian 1.0\nelement vertex {}\n"
        "property float x\nproperty float y\nproperty float z\n"
        "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n{}",
        count, rows);
  }
};

}  // namespace

std::unique_ptr<Layout> nerf_layout() { return std::make_unique<NerfLayout>(); }
std::unique_ptr<Layout> nerfstudio_layout() { return std::make_unique<NerfstudioLayout>(); }

}  // namespace shadekiln
