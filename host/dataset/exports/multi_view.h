// What the formats of many views of one scene have in common.
#pragma once

#include "host/dataset/layout.h"

namespace shadekiln {

/// Each variant has a folder, unless the job has no sweep. `split` goes by view.
class MultiViewLayout : public Layout {
 public:
  explicit MultiViewLayout(std::string_view format) : format_(format) {}

  void adapt(Job& job) const override {
    constexpr uint64_t kMaxViews = 1'000'000;
    if (job.view_count() > kMaxViews)
      refuse(fmt::format("more than {} views of a scene", kMaxViews));
    require_rgb(job, format_, {FileType::kPng, FileType::kJpg});
    job.for_each_case([&](const SceneSpec& scene) {
      for (uint64_t view = 0; view < scene.cameras.size(); ++view)
        check_camera(scene.cameras.at(view), scene);
    });
  }

  std::vector<FrameFile> make_files(const FinishedFrame& frame, Json& entry) const override {
    const Job& job = frame.job;
    // An asset's own camera is not known any sooner.
    check_camera(frame.frame().camera, frame.scene().variant.scene);
    // Only a job's sole variant has no hash in its keys.
    const bool is_alone = frame.prefix == job.name_of(frame.scene().variant);
    const std::string folder = is_alone ? "" : frame.prefix + "/";
    entry["folder"] = folder;
    if (const std::optional<Split>& split = job.split())
      entry["split"] = split->by_view(frame.frame().view, job.view_count());
    return output_files(frame, entry, [&](const OutputSpec& spec) {
      return fmt::format("{}{}/{:04}", folder, spec.output == Output::kRgb ? "images" : spec.name(),
                         frame.frame().view);
    });
  }

  [[nodiscard]] uint64_t rank_of(const Json& entry) const override { return entry.at("view"); }

 protected:
  static constexpr std::array kUsualSplits{"train", "val", "test"};
  using Splits = std::map<std::string, std::vector<const Json*>>;

  /// Empty if the frames have no split. nerfstudio opens both `val` and `test`, and fails on an
  /// empty one, so that gets other views that were held out, or else the last training view.
  static Splits views_by_split(const IndexRequest& request) {
    Splits splits;
    for (const Json& entry : request.entries) {
      if (entry.contains("split")) splits[entry["split"]].push_back(&entry);
    }
    if (splits.empty() || request.is_version_1()) return splits;
    const auto held_out = std::ranges::find_if(
        splits, [](const Splits::value_type& split) { return split.first != "train"; });
    const std::vector<const Json*> stand_in =
        held_out != splits.end() ? held_out->second : std::vector{splits["train"].back()};
    for (const char* split : {"val", "test"}) splits.try_emplace(split, stand_in);
    return splits;
  }

  static bool is_centered(const Camera& camera, const SceneSpec& scene) {
    return camera.lens.center == Vec2d(scene.image.size) / 2.0;
  }

  [[noreturn]] void refuse(const std::string& what) const {
    throw InputError("--format {} cannot hold {}", format_, what);
  }

  virtual void check_camera(const Camera& camera, const SceneSpec& /*scene*/) const {
    if (camera.lens.orthographic) refuse("an orthographic camera");
    if (camera.lens.skew != 0) refuse("a camera with skew");
  }

 private:
  std::string_view format_;
};

}  // namespace shadekiln
