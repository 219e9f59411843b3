#include "host/dataset/layout.h"

#include "host/dataset/boxes.h"

namespace shadekiln {

namespace {

class WebDatasetLayout final : public Layout {
 public:
  [[nodiscard]] std::string caution(const Job& job) const override {
    const auto wide = std::ranges::find(job.outputs(), FileType::kPng16, &OutputSpec::type);
    if (wide == job.outputs().end()) return "";
    return fmt::format(
        "WebDataset's decoders \"pil\" and \"rgb\" cut every PNG to 8 bits; decode {} yourself, "
        "or write it as another type, such as npy",
        wide->name());
  }
};

}  // namespace

std::unique_ptr<Layout> Layout::named(std::string_view name) {
  const auto plain = [] { return std::make_unique<Layout>(); };
  const auto tars = []() -> std::unique_ptr<Layout> {
    return std::make_unique<WebDatasetLayout>();
  };
  const std::array<std::unique_ptr<Layout> (*)(), kLayoutNames.size()> makers{
      plain, tars, nerf_layout, nerfstudio_layout, colmap_layout, diligent_layout, coco_layout};
  return makers[index_of_name("format", name, names_in(kLayoutNames))]();
}

std::vector<FrameFile> Layout::make_files(const FinishedFrame& frame, Json& entry) const {
  return output_files(frame, entry, [key = frame.key()](const OutputSpec& spec) {
    return fmt::format("{}/{}", spec.name(), key);
  });
}

std::vector<FrameFile> Layout::output_files(
    const FinishedFrame& frame, Json& entry,
    const std::function<std::string(const OutputSpec&)>& stem_of) {
  std::vector<FrameFile> files;
  for (const OutputSpec& spec : frame.slot.outputs()) {
    if (!spec.has_file) continue;
    EncodedOutput encoded =
        spec.output == Output::kBoxes
            ? EncodedOutput{to_text(find_boxes(frame, false)) + "\n"}
            : file_of(frame.slot.images(spec.output), frame.index, frame.size());
    files.push_back({std::string(spec.name()),
                     fmt::format("{}.{}", stem_of(spec), spec.extension()),
                     std::move(encoded.bytes)});
    if (encoded.scale) entry["scales"][files.back().name] = *encoded.scale;
  }
  return files;
}

void Layout::require_rgb(Job& job, std::string_view format, std::initializer_list<FileType> types) {
  if (job.outputs().front().output != Output::kRgb) job.set_output({Output::kRgb, FileType::kPng});
  const FileType type = job.outputs().front().type;
  if (std::ranges::count(types, type) == 0)
    throw InputError("--format {} cannot hold rgb as {}; write it as png", format,
                     kFileTypeNames[static_cast<size_t>(type)]);
}

void Layout::require_image(Job& job, Output output) {
  if (std::ranges::count(job.outputs(), output, &OutputSpec::output) == 0)
    job.set_output({output, FileType::kNpy, {}, false});
}

std::string IndexRequest::local_path(const Json& entry, const char* name) {
  return entry.at("files").at(name).get<std::string>().substr(
      entry.at("folder").get<std::string>().size());
}

std::vector<std::string> split_names(const Json& description) {
  std::vector<std::string> names;
  const Json& job = description.at("job");
  if (!job.contains("split")) return names;
  for (const auto& part : job["split"].items()) {
    if (part.value() != 0) names.push_back(part.key());
  }
  return names;
}

Json camera_as_json(const Camera& camera) {
  const Lens& lens = camera.lens;
  Json pose = Json::array();
  for (int row = 0; row < 3; ++row) {
    // Adding 0 turns -0 into 0.
    pose.push_back({camera.axes[0][row] + 0, camera.axes[1][row] + 0, camera.axes[2][row] + 0,
                    camera.position[row] + 0});
  }
  pose.push_back({0.0, 0.0, 0.0, 1.0});
  return {{"projection", lens.orthographic ? "orthographic" : "perspective"},
          {"K",
           {{lens.focal.x, lens.skew, lens.center.x},
            {0.0, lens.focal.y, lens.center.y},
            {0.0, 0.0, 1.0}}},
          {"camera_to_world", pose}};
}

Camera camera_from_json(const Json& camera) {
  const Json& k = camera.at("K");
  const auto number = [](const Json& matrix, int row, int column) {
    return matrix.at(row).at(column).get<double>();
  };
  Camera result{{{number(k, 0, 0), number(k, 1, 1)},
                 {number(k, 0, 2), number(k, 1, 2)},
                 number(k, 0, 1),
                 camera.at("projection") == "orthographic"},
                glm::dmat3(1),
                Vec3d(0)};
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column)
      result.axes[column][row] = number(camera.at("camera_to_world"), row, column);
    result.position[row] = number(camera.at("camera_to_world"), row, 3);
  }
  return result;
}

}  // namespace shadekiln
