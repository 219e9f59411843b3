#include "host/job/camera_file.h"

#include "host/base/text.h"

namespace shadekiln {
namespace {

/// A camera's lens as its file gives it. What is left out depends on the job's image size.
struct FileLens {
  std::optional<double> width, height, focal_x, focal_y, center_x, center_y;
  double angle_x = 0;  ///< Radians; only without `focal_x`

  [[nodiscard]] bool lacks_size() const {
    return ((focal_x || center_x) && !width) || ((focal_y || center_y) && !height);
  }

  [[nodiscard]] Lens scaled_to(const Vec2i& size) const {
    const Vec2d recorded(width.value_or(size.x), height.value_or(size.y));
    const double focal = focal_x.value_or(recorded.x / 2 / std::tan(angle_x / 2));
    const Vec2d center(center_x.value_or(recorded.x / 2), center_y.value_or(recorded.y / 2));
    const Vec2d scale = Vec2d(size) / recorded;
    return {Vec2d(focal, focal_y.value_or(focal)) * scale, center * scale, 0, false};
  }
};

struct CameraFile {
  FileReference file;
  std::vector<std::pair<Camera, FileLens>> cameras{};
  std::optional<FileLens> first_without_size{};
};

/// One of a file's frames. A value that it lacks is the whole file's.
struct FileFrame {
  Value file;
  Value frame;

  [[nodiscard]] std::optional<Value> find(std::string_view key) const {
    const std::optional<Value> own = frame.find(key);
    return own ? own : file.find(key);
  }
  [[nodiscard]] std::optional<double> number(std::string_view key, Range range) const {
    const std::optional<Value> value = find(key);
    return value ? std::optional(value->number(range)) : std::nullopt;
  }
};

/// The keys are those that nerfstudio's and instant-ngp's loaders read.
void refuse_other_lenses(const FileFrame& frame) {
  for (const char* key : {"k1", "k2", "k3", "k4", "k5", "k6", "p1", "p2", "distortion_params"}) {
    const std::optional<Value> given = frame.find(key);
    if (!given) continue;
    for (const Value& term : given->is_list() ? given->list() : std::vector{*given}) {
      if (term.number() != 0)
        throw term.error("lens distortion cannot be rendered; set it to 0 for straight pictures");
    }
  }
  constexpr std::string_view kOnlyPinholes = "a file's cameras must be pinhole cameras";
  for (const char* key :
       {"is_fisheye", "ftheta_p0", "latlong", "equirectangular", "orthographic"}) {
    if (const auto given = frame.find(key); given && given->node().text != "false")
      throw given->error(kOnlyPinholes);
  }
  static const Names pinholes{"PINHOLE", "SIMPLE_PINHOLE", "OPENCV",
                              "RADIAL",  "SIMPLE_RADIAL",  "FULL_OPENCV"};
  const std::optional<Value> model = frame.find("camera_model");
  if (model && std::ranges::count(pinholes, model->text()) == 0)
    throw model->error(fmt::format("{}, and not {}", kOnlyPinholes, excerpt(model->text())));
}

FileLens read_file_lens(const FileFrame& frame) {
  refuse_other_lenses(frame);
  FileLens lens{frame.number("w", kPositive),    frame.number("h", kPositive),
                frame.number("fl_x", kPositive), frame.number("fl_y", kPositive),
                frame.number("cx", {}),          frame.number("cy", {})};
  if (lens.focal_x) return lens;
  const Value& holder = frame.frame.find("camera_angle_x") ? frame.frame : frame.file;
  lens.angle_x = holder.at("camera_angle_x").number({0, kPi, true});
  return lens;
}

CameraFile read_camera_file(const Value& name, InputFiles& files) {
  constexpr size_t kMostLevels = 32;
  const auto [file, text] = files.read(name);
  Node document;
  try {
    document = document_from_json(parse_json(text, kMostLevels), file.path.string());
  } catch (const Json::exception& error) {
    throw name.error(fmt::format("{} is not valid JSON: {}", file.path.string(), error.what()));
  }
  CameraFile result{file};
  for (const Value& frame : Value(document).at("frames").list()) {
    const FileLens lens = read_file_lens({Value(document), frame});
    result.cameras.emplace_back(read_pose(frame.at("transform_matrix"), {}, {1, -1, -1}), lens);
    if (lens.lacks_size() && !result.first_without_size) result.first_without_size = lens;
  }
  return result;
}

/// A principal point at the centre of the job's images shows that the file's are of that size.
bool is_centered_in(const FileLens& lens, const Vec2i& size) {
  const Vec2d center(lens.center_x.value_or(-2), lens.center_y.value_or(-2));
  return all(lessThanEqual(glm::abs(center - Vec2d(size) / 2.0), Vec2d(1)));
}

}  // namespace

FileReference add_file_cameras(const Value& name, const Vec2i& size, InputFiles& files,
                               CameraSet& set) {
  const auto read = files.remember<CameraFile>("cameras " + name.text(),
                                               [&] { return read_camera_file(name, files); });
  if (read->first_without_size && !is_centered_in(*read->first_without_size, size)) {
    throw name.error(fmt::format(
        "{} gives its lens in pixels, but not the size of its images; add `w` and `h` to it",
        read->file.path.string()));
  }
  set.add(static_cast<uint32_t>(read->cameras.size()), [read, size](uint32_t i) {
    Camera camera = read->cameras[i].first;
    camera.lens = read->cameras[i].second.scaled_to(size);
    return camera;
  });
  FileReference file = files.resolve(name);
  file.fingerprint = read->file.fingerprint;
  return file;
}

Camera read_pose(const Value& matrix, const Lens& lens, const Vec3d& signs) {
  const std::vector<Value> rows = matrix.list();
  if (rows.size() != 3 && rows.size() != 4)
    throw matrix.error("expected four rows of four numbers");
  if (rows.size() == 4 && rows[3].numbers(4) != std::vector<double>{0, 0, 0, 1}) {
    throw matrix.error("the last row must be [0, 0, 0, 1]; is the matrix transposed?");
  }
  Camera camera{lens, glm::dmat3(1), Vec3d(0)};
  for (int r = 0; r < 3; ++r) {
    const std::vector<double> row = rows[r].numbers(4);
    for (int c = 0; c < 3; ++c) camera.axes[c][r] = row[c] * signs[c];
    camera.position[r] = row[3];
  }
  // Loose enough for a rotation that was typed with two decimals.
  const glm::dmat3 error = transpose(camera.axes) * camera.axes - glm::dmat3(1);
  if (length(error[0]) + length(error[1]) + length(error[2]) > 0.05 ||
      determinant(camera.axes) < 0) {
    throw matrix.error("the upper left 3 x 3 part is not a rotation");
  }
  return camera;
}

}  // namespace shadekiln
