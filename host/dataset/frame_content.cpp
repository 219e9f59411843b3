#include "host/dataset/frame_content.h"

#include "host/base/npy.h"
#include "host/image/image.h"

namespace shadekiln {
namespace {

using Pixels = std::vector<Vec4f>;

/// Nothing if it holds a value that is not finite.
std::optional<Pixels> decode_pixels(const std::filesystem::path& file, const std::string& bytes,
                                    const Vec2i& size) {
  Pixels pixels(static_cast<size_t>(size.x) * size.y, Vec4f(0, 0, 0, 1));
  if (file.extension() == ".npy") {
    const std::vector<double> values = parse_npy(file, bytes).values;
    const size_t channels = values.size() / pixels.size();
    for (size_t i = 0; i < channels * pixels.size(); ++i) {
      if (!std::isfinite(values[i])) return std::nullopt;
      pixels[i / channels][static_cast<int>(i % channels % 3)] = static_cast<float>(values[i]);
    }
    return pixels;
  }
  try {
    const Image image = decode_image(file, bytes);
    if (image.size != size) throw InputError("{} is not of its frame's size", file.string());
    for (int i = 0; i < size.x * size.y; ++i) pixels[i] = image.at(i % size.x, i / size.x);
  } catch (const NotFinite&) {
    return std::nullopt;
  }
  return pixels;
}

bool is_blank(const Pixels& picture) {
  const auto is_first = [&](const Vec4f& pixel) { return pixel == picture.front(); };
  const auto is_dark = [](const Vec4f& pixel) { return pixel.w == 0 || Rgbf(pixel) == Rgbf(0); };
  return (picture.size() > 1 && std::ranges::all_of(picture, is_first)) ||
         std::ranges::all_of(picture, is_dark);
}

std::vector<bool> inside_boxes(const Json& boxes, const Vec2i& size) {
  std::vector<bool> is_inside(static_cast<size_t>(size.x) * size.y);
  for (const Json& box : boxes) {
    const auto [left, top, width, height] = box.at("bbox").get<std::array<int, 4>>();
    for (int y = max(top, 0); y < min(top + height, size.y); ++y) {
      for (int x = max(left, 0); x < min(left + width, size.x); ++x)
        is_inside[y * size.x + x] = true;
    }
  }
  return is_inside;
}

/// Labels are taken at pixels' centres, so an edge can lack them. A patch of 3 × 3 cannot.
bool shows_unlabelled_patches(const Pixels& picture, const std::vector<bool>& has_label,
                              const Vec2i& size) {
  constexpr int kShownPixelsPerPatch = 50;
  int64_t shown = 0;
  int64_t patches = 0;
  for (int i = 0; i < size.x * size.y; ++i) {
    shown += picture[i].w > 0 ? 1 : 0;
    bool is_patch = i % size.x + 2 < size.x && i / size.x + 2 < size.y;
    for (int k = 0; is_patch && k < 9; ++k) {
      const int pixel = i + k / 3 * size.x + k % 3;
      is_patch = picture[pixel].w > 0 && !has_label[pixel];
    }
    patches += is_patch ? 1 : 0;
  }
  return patches * kShownPixelsPerPatch > shown;
}

}  // namespace

ContentFlaws find_content_flaws(const Json& entry, const std::map<std::string, std::string>& files,
                                const Json& job) {
  static const Names pictures{"rgb", "radiance", "image"};
  static const Names labels{"mask", "instance", "depth", "normal", "normal_camera"};
  const Vec2i size = glm::clamp(Vec2i(entry.at("width"), entry.at("height")), 1, kMaxTextureSide);
  ContentFlaws flaws;
  std::optional<Pixels> picture;
  bool has_alpha = false;
  std::vector<bool> has_label;
  for (const auto& [name, path] : entry.at("files").items()) {
    const std::filesystem::path file = path.get<std::string>();
    const bool is_picture = !picture && std::ranges::count(pictures, name) > 0;
    const bool is_label = has_label.empty() && std::ranges::count(labels, name) > 0;
    const bool holds_floats =
        (file.extension() == ".npy" && name != "points") || file.extension() == ".exr";
    if (has_label.empty() && (name == "boxes" || name == "objects"))
      has_label = inside_boxes(parse_json(files.at(name)), size);
    if (!is_picture && !is_label && !holds_floats) continue;
    std::optional<Pixels> pixels = decode_pixels(file, files.at(name), size);
    if (!pixels) {
      flaws.not_finite.push_back(name);
    } else if (is_label) {
      for (const Vec4f& pixel : *pixels) has_label.push_back(Rgbf(pixel) != Rgbf(0));
    } else if (is_picture) {
      picture = std::move(pixels);
      has_alpha = name == "rgb" && file.extension() == ".png";
    }
  }
  if (!picture) return flaws;
  flaws.is_blank = is_blank(*picture);
  // A swept background may be anything.
  const Json background = job.at("image").value("background", Json::object());
  if (has_label.empty() || background.is_object() || background == "environment") return flaws;
  const bool has_no_label = std::ranges::count(has_label, true) == 0;
  flaws.has_unlabelled_object =
      (has_no_label && !flaws.is_blank) || (has_alpha && background == "transparent" &&
                                            shows_unlabelled_patches(*picture, has_label, size));
  return flaws;
}

}  // namespace shadekiln
