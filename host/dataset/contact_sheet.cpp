#include "host/dataset/contact_sheet.h"

#include <stb/stb_easy_font.h>

#include <set>

#include "host/image/image_codecs.h"
#include "kernels/math/srgb.h"

namespace shadekiln {
namespace {

constexpr int kFontScale = 2;
constexpr int kLineHeight = 12 * kFontScale;
constexpr int kGap = 4;
constexpr float kPaper = 0.02F;

std::string short_text(const Json& value) {
  if (value.is_string()) return std::filesystem::path(value.get<std::string>()).filename();
  if (value.is_number()) return fmt::format("{:.4g}", value.get<double>());
  if (value.contains("model")) return short_text(value["model"]);
  if (value.is_primitive()) return to_text(value);
  std::string text;
  for (const Json& part : value) text += (text.empty() ? "" : " ") + short_text(part);
  return text;
}

class SheetSink final : public FrameSink {
 public:
  SheetSink(const Job& job, const SheetSpec& spec)
      : job_(job), spec_(spec), counts_(length_of(spec.columns), length_of(spec.rows)) {
    constexpr int kMaxSide = 8192;
    const Vec2i size = job.variant(0).scene.image.size;
    const double side = clamp(kMaxSide / max(counts_.x, counts_.y), 32, 256);
    cell_ = glm::max(Vec2i(Vec2d(size) * min(side / max(size.x, size.y), 1.0)), 1);
    for (int column = 0; spec.columns && column < counts_.x; ++column)
      pitch_.x = max(pitch_.x, width_of(label(*spec.columns, column)));
    for (int row = 0; spec.rows && row < counts_.y; ++row)
      margin_.x = max(margin_.x, width_of(label(*spec.rows, row)) + 2 * kGap);
    pitch_ = glm::max(pitch_, cell_) + kGap;
    size_ = margin_ + pitch_ * counts_;
    pixels_.assign(static_cast<size_t>(size_.x) * size_.y, as_bytes(Rgbf(kPaper)));

    for (int column = 0; spec.columns && column < counts_.x; ++column)
      print(label(*spec.columns, column), {margin_.x + column * pitch_.x, kGap});
    for (int row = 0; spec.rows && row < counts_.y; ++row)
      print(label(*spec.rows, row),
            {kGap, margin_.y + row * pitch_.y + (pitch_.y - kLineHeight) / 2});
  }

  [[nodiscard]] Selection selection() const {
    std::set<uint64_t> variants;
    const auto offset = [&](std::optional<size_t> axis, int step) {
      return axis ? job_.stride_of(*axis) * step : 0;
    };
    for (int i = 0; i < counts_.x * counts_.y; ++i)
      variants.insert(offset(spec_.columns, i % counts_.x) + offset(spec_.rows, i / counts_.x));
    return {variants.size(), [variants](uint64_t from) -> std::optional<Selection::Run> {
              const auto next = variants.lower_bound(from);
              if (next == variants.end()) return std::nullopt;
              return Selection::Run{*next, 0, 1};
            }};
  }

  [[nodiscard]] Delivery delivery(const OutputSpec& output) const override {
    return {.pixels = output.output == Output::kRgb};
  }

  std::function<void()> store(BatchSlot& slot) override {
    return [this, &slot] {
      for (size_t i = 0; i < slot.batch().frames.size(); ++i) {
        const Variant& variant = slot.batch().scene_of(slot.batch().frames[i]).variant;
        const Vec2i place(spec_.columns ? variant.steps[*spec_.columns] : 0,
                          spec_.rows ? variant.steps[*spec_.rows] : 0);
        paste(slot.image(Output::kRgb, i), variant.scene.image.size, margin_ + place * pitch_);
      }
    };
  }

  [[nodiscard]] std::string png() const {
    return encode_png(ImageView<uint8_t>{&pixels_.front().x, size_, 3});
  }

 private:
  static Vec3<uint8_t> as_bytes(const Rgbf& linear) {
    return linear_to_srgb(linear) * 255.0F + 0.5F;
  }
  static int width_of(std::string text) { return kFontScale * stb_easy_font_width(text.data()); }

  [[nodiscard]] int length_of(std::optional<size_t> axis) const {
    return axis ? static_cast<int>(job_.axes()[*axis].size()) : 1;
  }

  /// The font has only ASCII.
  [[nodiscard]] std::string label(size_t axis, int step) const {
    std::string text =
        short_text(to_json(job_.axes()[axis].sweeps.front()->children[step])).substr(0, 24);
    std::ranges::replace_if(text, [](char c) { return c < ' ' || c > '~'; }, '?');
    return text;
  }

  void print(std::string text, const Vec2i& corner) {
    std::vector<std::array<Vec4f, 4>> strokes(64 * text.size());
    strokes.resize(stb_easy_font_print(0, 0, text.data(), nullptr, strokes.data(),
                                       static_cast<int>(strokes.size() * sizeof(strokes[0]))));
    for (const auto& stroke : strokes) {
      const Vec2i low = glm::max(corner + Vec2i(stroke[0]) * kFontScale, 0);
      const Vec2i high = glm::min(corner + Vec2i(stroke[2]) * kFontScale, size_);
      for (int y = low.y; y < high.y; ++y) {
        for (int x = low.x; x < high.x; ++x)
          pixels_[static_cast<size_t>(y) * size_.x + x] = as_bytes(Rgbf(0.8F));
      }
    }
  }

  /// Box-filters a frame of 8 or 16 bits into its cell.
  void paste(std::string_view image, const Vec2i& size, const Vec2i& corner) {
    const size_t depth = image.size() / 4 / size.x / size.y;
    const auto over_paper = [&](int x, int y) {
      Vec4f texel(0);
      for (int c = 0; c < 4; ++c)
        texel[c] = static_cast<uint8_t>(
            image[((static_cast<size_t>(y) * size.x + x) * 4 + c + 1) * depth - 1]);
      return mix(Rgbf(kPaper), srgb_to_linear(Rgbf(texel) / 255.0F), texel.w / 255);
    };
    for (int i = 0; i < cell_.x * cell_.y; ++i) {
      const Vec2i pixel(i % cell_.x, i / cell_.x);
      const Vec2i low = pixel * size / cell_;
      const Vec2i extent = glm::max((pixel + 1) * size / cell_ - low, 1);
      Rgbf sum(0);
      for (int k = 0; k < extent.x * extent.y; ++k)
        sum += over_paper(low.x + k % extent.x, low.y + k / extent.x);
      pixels_[static_cast<size_t>(corner.y + pixel.y) * size_.x + corner.x + pixel.x] =
          as_bytes(sum / static_cast<float>(extent.x * extent.y));
    }
  }

  const Job& job_;
  SheetSpec spec_;
  Vec2i counts_;
  Vec2i cell_{0};
  Vec2i pitch_{0, kLineHeight};
  Vec2i margin_{kGap, kLineHeight + kGap};
  Vec2i size_{0};
  std::vector<Vec3<uint8_t>> pixels_;
};

}  // namespace

std::string make_contact_sheet(const Job& job, const SheetSpec& spec, Renderer& renderer) {
  SheetSink sheet(job, spec);
  renderer.run(sheet, sheet.selection());
  return sheet.png();
}

}  // namespace shadekiln
