#include "host/tools/image_difference.h"

#include "host/base/error.h"
#include "host/base/npy.h"
#include "host/image/image.h"
#include "host/image/image_codecs.h"

namespace shadekiln {
namespace {

/// An image without alpha is opaque.
double value_at(const FloatImage& image, size_t pixel, int channel) {
  return channel < image.channels ? image.values[pixel * image.channels + channel] : 1;
}

double mean_ssim(const FloatImage& a, const FloatImage& b, int channel, double range) {
  const Vec2i window = glm::min(a.size, 7);
  const double count = window.x * window.y;
  const Vec2i places = a.size - window + 1;
  double total = 0;
  for (int place = 0; place < places.x * places.y; ++place) {
    Vec2d means(0);
    Vec3d moments(0);
    for (int i = 0; i < window.x * window.y; ++i) {
      const int pixel =
          (place / places.x + i / window.x) * a.size.x + place % places.x + i % window.x;
      const Vec2d pair(value_at(a, pixel, channel), value_at(b, pixel, channel));
      means += pair / count;
      moments += Vec3d(pair * pair, pair.x * pair.y) / count;
    }
    const Vec3d spread =
        (moments - Vec3d(means * means, means.x * means.y)) * (count / max(count - 1, 1.0));
    const Vec2d floors = square(Vec2d(0.01, 0.03) * range);
    total += (2 * means.x * means.y + floors.x) * (2 * spread.z + floors.y) /
             ((dot(means, means) + floors.x) * (spread.x + spread.y + floors.y));
  }
  return total / places.x / places.y;
}

}  // namespace

FloatImage FloatImage::decode(const std::filesystem::path& file, const std::string& bytes) {
  if (file.extension() == ".npy") {
    NpyArray array = parse_npy(file, bytes);
    if (array.shape.size() == 2) array.shape.push_back(1);
    if (array.shape.size() != 3 || array.values.empty() || array.values.size() > INT32_MAX)
      throw InputError("{} does not have the shape of an image", file.string());
    if (!std::ranges::all_of(array.values, [](double value) { return std::isfinite(value); }))
      throw InputError("{} has a NaN or an infinity", file.string());
    return {Vec2i(array.shape[1], array.shape[0]), static_cast<int>(array.shape[2]),
            std::move(array.values)};
  }
  const Image image = decode_image(file, bytes);
  const auto texel = [&](int i) { return image.at(i % image.size.x, i / image.size.x); };
  FloatImage result{image.size, 3, {}};
  for (int i = 0; i < image.size.x * image.size.y; ++i)
    result.channels = texel(i).w != 1 ? 4 : result.channels;
  for (int i = 0; i < image.size.x * image.size.y; ++i) {
    for (int channel = 0; channel < result.channels; ++channel)
      result.values.push_back(texel(i)[channel]);
  }
  return result;
}

ImageDifference ImageDifference::between(const FloatImage& a, const FloatImage& b) {
  const int channels = max(a.channels, b.channels);
  if (a.size != b.size ||
      (a.channels != b.channels && (a.channels + b.channels != 7 || channels != 4)))
    throw InputError("one image is {} x {} x {}, and the other {} x {} x {}", a.size.x, a.size.y,
                     a.channels, b.size.x, b.size.y, b.channels);
  ImageDifference result{.size = a.size,
                         .errors = std::vector<float>(static_cast<size_t>(a.size.x) * a.size.y)};
  const auto count = static_cast<double>(result.errors.size()) * channels;
  for (size_t pixel = 0; pixel < result.errors.size(); ++pixel) {
    for (int channel = 0; channel < channels; ++channel) {
      const Vec2d pair(value_at(a, pixel, channel), value_at(b, pixel, channel));
      const double error = std::abs(pair.x - pair.y);
      result.errors[pixel] =
          max(result.errors[pixel], static_cast<float>(min<double>(error, FLT_MAX)));
      result.max_error = max(result.max_error, error);
      result.mean_error += error / count;
      result.rmse += error * error / count;
      result.range = max(result.range, max(std::abs(pair.x), std::abs(pair.y)));
    }
  }
  result.rmse = std::sqrt(result.rmse);
  if (result.max_error == 0) return result;
  result.ssim = 0;
  for (int channel = 0; channel < channels; ++channel)
    result.ssim += mean_ssim(a, b, channel, result.range) / channels;
  return result;
}

std::string ImageDifference::heat_map() const {
  std::vector<Vec3<uint8_t>> pixels(errors.empty() ? 1 : 0, Vec3<uint8_t>(0));
  for (const float error : errors) {
    const double heat = max_error > 0 ? 3 * error / max_error : 0;
    pixels.emplace_back(glm::clamp(heat - Vec3d(0, 1, 2), 0.0, 1.0) * 255.0 + 0.5);
  }
  return encode_png(ImageView<uint8_t>{&pixels.front().x, glm::max(size, 1), 3});
}

}  // namespace shadekiln
