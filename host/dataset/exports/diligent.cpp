// DiLiGenT: for photometric stereo, one view under each light of a sweep.
#include "host/base/files.h"
#include "host/dataset/encode_output.h"
#include "host/dataset/layout.h"
#include "host/image/image_codecs.h"
#include "host/render/projection.h"

namespace shadekiln {
namespace {

bool sweeps_light(const Axis& axis) {
  return std::ranges::all_of(axis.sweeps,
                             [](const Node* sweep) { return sweep->path.starts_with("lights"); });
}

/// A level 5 MAT-file with one array, Normal_gt, of height × width × 3 doubles.
std::string normals_as_mat(std::span<const Vec3f> normals, const Vec2i& size) {
  const auto bytes_of = [](const auto& values) {
    return std::string(reinterpret_cast<const char*>(values.data()),
                       values.size() * sizeof(values[0]));
  };
  const auto element = [&](uint32_t type, const std::string& data) {
    return bytes_of(std::array{type, static_cast<uint32_t>(data.size())}) + data +
           std::string((8 - data.size() % 8) % 8, '\0');
  };
  std::vector<double> by_columns;
  for (int i = 0; i < 3 * size.x * size.y; ++i)
    by_columns.push_back(normals[i % size.y * size.x + i / size.y % size.x][i / size.y / size.x]);
  enum Type : uint8_t { kInt8 = 1, kInt32 = 5, kUint32 = 6, kDouble = 9, kMatrix = 14 };
  constexpr uint32_t kClassOfDoubles = 6;
  return fmt::format("{:116}", "MATLAB 5.0 MAT-file") + std::string(8, '\0') +
         std::string("\0\1IM", 4) +
         element(kMatrix, element(kUint32, bytes_of(std::array{kClassOfDoubles, 0U})) +
                              element(kInt32, bytes_of(std::array{size.y, size.x, 3})) +
                              element(kInt8, "Normal_gt") + element(kDouble, bytes_of(by_columns)));
}

/// One number to a line, by rows, and no line break after the last: CNN-PS reads no other form.
std::string normals_as_text(std::span<const Vec3f> normals) {
  std::string text;
  for (const Vec3f& n : normals)
    fmt::format_to(std::back_inserter(text), "{:.6g}\n{:.6g}\n{:.6g}\n", n.x, n.y, n.z);
  text.pop_back();
  return text;
}

/// The radiance that an image stores as white: a power of two. Many readers keep only 8 bits, so a
/// small highlight clips, as in a photograph, and does not darken all the rest. `matte` is the most
/// that a Lambert surface could give, and never clips.
double white_level(std::span<const Rgbf> radiance, double matte) {
  constexpr size_t kLitPixelsPerClipped = 20;
  constexpr double kDimmest = 0x1p-40;
  std::vector<float> lit;
  for (const Rgbf& pixel : radiance) {
    if (max_component(pixel) > 0) lit.push_back(max_component(pixel));
  }
  if (lit.empty()) return 1;
  const auto last_unclipped = lit.begin() + std::ssize(lit) / ptrdiff_t{kLitPixelsPerClipped};
  std::ranges::nth_element(lit, last_unclipped, std::greater());
  const double brightest = std::ranges::max(lit);
  const double level = max<double>(*last_unclipped, min(matte, max(brightest, 1.0)));
  // Rounding must not double it.
  return std::exp2(std::ceil(std::log2(max(level, kDimmest)) - 1e-6));
}

class DiligentLayout final : public Layout {
 public:
  void adapt(Job& job) const override {
    for (const auto& draw : job.draws()) {
      if (draw->scope != DrawScope::kAsset && !draw->path.starts_with("lights"))
        throw InputError(
            "--format diligent needs one scene under all its lights, so {} cannot be drawn per "
            "variant or frame",
            draw->path);
    }
    job.for_each_case([](const SceneSpec& scene) {
      if (scene.lights.size() != 1 || scene.lights[0].type != LightType::kDirectional)
        throw InputError("--format diligent needs one directional light, whose `from` is swept");
      if (static_cast<int64_t>(scene.image.size.x) * scene.image.size.y > 1 << 26)
        throw InputError("--format diligent holds at most 8192 x 8192 pixels");
    });
    // Its own images take the place of rgb, which a job has by default.
    if (job.outputs().front().output == Output::kRgb)
      job.set_output({Output::kRgb, FileType::kPng, {}, false});
    for (const Output output : {Output::kRadiance, Output::kNormalCamera, Output::kMask})
      require_image(job, output);
  }

  [[nodiscard]] bool reads(Output output) const override {
    return output == Output::kRadiance || output == Output::kNormalCamera ||
           output == Output::kMask;
  }

  std::vector<FrameFile> make_files(const FinishedFrame& frame, Json& entry) const override {
    const Variant& variant = frame.scene().variant;
    uint64_t scene_hash = variant.repeat;
    uint64_t light = 0;
    for (size_t i = 0; i < frame.job.axes().size(); ++i) {
      const Axis& axis = frame.job.axes()[i];
      if (sweeps_light(axis)) light = light * axis.size() + variant.steps[i];
      else scene_hash = hash_number(axis.step_hashes[variant.steps[i]], scene_hash);
    }
    const std::string folder =
        frame_key(fmt::format("{}-{:016x}", frame.job.name_of(variant, sweeps_light), scene_hash),
                  frame.frame().view) +
        "/";
    entry["folder"] = folder;

    std::vector<FrameFile> files = output_files(frame, entry, [&](const OutputSpec& spec) {
      return fmt::format("{}{}/{:03}", folder, spec.name(), light + 1);
    });
    files.push_back(
        {"image", fmt::format("{}{:03}.png", folder, light + 1), linear_image(frame, entry)});
    if (light > 0) return files;
    const auto as_png = [&](Output output, FileType type) {
      return encode_output({output, type}, frame.slot.image(output, frame.index), frame.size())
          .bytes;
    };
    files.push_back({"object_mask", folder + "mask.png", as_png(Output::kMask, FileType::kPng)});
    files.push_back({"normal_gt_png", folder + "Normal_gt.png",
                     as_png(Output::kNormalCamera, FileType::kPng16)});
    files.push_back({"normal_gt_mat", folder + "Normal_gt.mat",
                     normals_as_mat(frame.pixels<Vec3f>(Output::kNormalCamera), frame.size())});
    files.push_back({"normal_gt_txt", folder + "normal.txt",
                     normals_as_text(frame.pixels<Vec3f>(Output::kNormalCamera))});
    return files;
  }

  [[nodiscard]] std::vector<std::string> index_names(const Json& /*description*/) const override {
    return {"filenames.txt", "light_directions.txt", "light_intensities.txt", "names.txt",
            "objects.txt"};
  }

  /// The number of its light, which some readers take for its line in the lists.
  [[nodiscard]] uint64_t rank_of(const Json& entry) const override {
    return std::strtoull(IndexRequest::local_path(entry, "image").c_str(), nullptr, 10);
  }

  /// PS-FCN reads filenames.txt here, and SDPS-Net names.txt.
  void make_top_indexes(const std::vector<std::string>& folders,
                        const IndexRequest& request) const override {
    if (request.is_version_1()) return;
    std::string objects;
    for (const std::string& folder : folders) objects += folder.substr(0, folder.size() - 1) + "\n";
    request.write("objects.txt", objects);
    for (const char* file : {"filenames.txt", "names.txt"})
      request.write(file, image_names(request));
  }

  void make_indexes(const IndexRequest& request) const override {
    std::string directions;
    std::string intensities;
    const auto line = [](const Json& v) {
      return fmt::format("{} {} {}\n", v.at(0).get<double>(), v.at(1).get<double>(),
                         v.at(2).get<double>());
    };
    for (const Json& entry : request.entries) {
      directions += line(entry.at("light").at("direction"));
      intensities += line(entry.at("light").at("intensity"));
    }
    request.write("filenames.txt", image_names(request));
    request.write("light_directions.txt", directions);
    request.write("light_intensities.txt", intensities);
  }

 private:
  static std::string image_names(const IndexRequest& request) {
    std::string names;
    for (const Json& entry : request.entries)
      names += IndexRequest::local_path(entry, "image") + "\n";
    return names;
  }

  /// The light's intensity is scaled as the image is. On a Lambert surface a pixel over its
  /// intensity is then albedo × n·l.
  static std::string linear_image(const FinishedFrame& frame, Json& entry) {
    const Vec3d matte = frame.scene().lights.front().spec.power / kPi;
    const double scale = white_level(frame.pixels<Rgbf>(Output::kRadiance), max_component(matte));
    std::vector<uint16_t> values;
    for (const float value : frame.pixels<float>(Output::kRadiance))
      values.push_back(static_cast<uint16_t>(std::lround(min(value / scale, 1.0) * UINT16_MAX)));

    const Camera& camera = frame.frame().camera;
    const Light light = place_light(frame.scene().lights.front(), camera, Vec3d(0));
    const Vec3d direction = Vec3d(light.place) * camera.axes * Vec3d(1, -1, -1);
    const Vec3d intensity = matte / scale;
    entry["scales"]["image"] = scale / UINT16_MAX;
    entry["light"] = {{"direction", {direction.x, direction.y, direction.z}},
                      {"intensity", {intensity.x, intensity.y, intensity.z}}};
    return encode_png(ImageView<uint16_t>{values.data(), frame.size(), 3});
  }
};

}  // namespace

std::unique_ptr<Layout> diligent_layout() { return std::make_unique<DiligentLayout>(); }

}  // namespace shadekiln
