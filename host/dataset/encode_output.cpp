#include "host/dataset/encode_output.h"

#include <algorithm>
#include <span>

#include "host/base/npy.h"
#include "host/image/image_codecs.h"
#include "host/render/batch_slot.h"
#include "kernels/encode/quantize.h"
#include "kernels/math/srgb.h"

namespace shadekiln {
namespace {

template <class Channel>
ImageView<Channel> image_view(std::string_view pixels, const Vec2i& size) {
  const size_t channels = pixels.size() / sizeof(Channel) / size.x / size.y;
  return {reinterpret_cast<const Channel*>(pixels.data()), size, static_cast<int>(channels)};
}

/// JPEG has no alpha, so the picture is laid over black, in linear light.
std::string opaque_jpg(const ImageView<uint8_t>& rgba) {
  std::vector<uint8_t> rgb(rgba.count() / 4 * 3);
  for (size_t i = 0; i < rgb.size(); ++i) {
    const uint8_t* pixel = rgba.data + i / 3 * 4;
    rgb[i] = pixel[i % 3];
    if (pixel[3] == 0 || pixel[3] == 255) continue;
    const float linear =
        srgb_to_linear(static_cast<float>(rgb[i]) / 255) * static_cast<float>(pixel[3]) / 255;
    rgb[i] = static_cast<uint8_t>(std::lround(linear_to_srgb(linear) * 255));
  }
  return encode_jpg({rgb.data(), rgba.size, 3});
}

std::string as_npy(const OutputInfo& info, std::string_view pixels, const Vec2i& size) {
  std::vector<size_t> shape{static_cast<size_t>(size.y), static_cast<size_t>(size.x)};
  if (info.channels > 1) shape.push_back(info.channels);
  return encode_npy(info.quantity == Quantity::kId     ? "<u4"
                    : info.quantity == Quantity::kFlag ? "|u1"
                                                       : "<f4",
                    shape, pixels);
}

template <class Integer>
EncodedOutput as_png(const OutputSpec& spec, std::string_view pixels, const Vec2i& size) {
  const OutputInfo& info = spec.info();
  if (info.quantity == Quantity::kDisplay) return {encode_png(image_view<Integer>(pixels, size))};
  std::vector<Integer> values(static_cast<size_t>(size.x) * size.y * info.channels);
  std::optional<double> scale;
  if (info.quantity == Quantity::kLength)
    scale = length_scale(
        std::ranges::max(std::span(image_view<float>(pixels, size).data, values.size())),
        spec.scale);
  const LabelImage label{pixels.data(), info.quantity, std::numeric_limits<Integer>::max(),
                         scale.value_or(1)};
  for (size_t i = 0; i < values.size(); ++i) values[i] = label.integer_at(i);
  return {encode_png(ImageView<Integer>{values.data(), size, info.channels}), scale};
}

}  // namespace

EncodedOutput encode_output(const OutputSpec& spec, std::string_view pixels, const Vec2i& size) {
  switch (spec.type) {
    case FileType::kNpy: return {as_npy(spec.info(), pixels, size)};
    case FileType::kExr: return {encode_exr(image_view<float>(pixels, size))};
    case FileType::kHdr: return {encode_hdr(image_view<float>(pixels, size))};
    case FileType::kJpg: return {opaque_jpg(image_view<uint8_t>(pixels, size))};
    case FileType::kPng16: return as_png<uint16_t>(spec, pixels, size);
    default: return as_png<uint8_t>(spec, pixels, size);
  }
}

EncodedOutput file_of(const OutputImages& images, size_t frame, const Vec2i& size) {
  const OutputSpec& spec = images.spec();
  if (!images.delivery().png) return encode_output(spec, images.pixels(frame), size);
  return {images.png(frame), images.scale(frame)};
}

double estimated_bytes(const OutputSpec& spec, const Vec2i& size) {
  const double raw = static_cast<double>(spec.bytes_per_pixel()) * size.x * size.y;
  if (spec.type == FileType::kNpy) return raw;
  if (spec.info().quantity >= Quantity::kId) return raw * 0.005;
  constexpr std::array kShareOfRaw{0.07, 0.15, 0.03, 1.0, 0.25, 0.08};  // By FileType.
  return raw * kShareOfRaw[static_cast<size_t>(spec.type)];
}

}  // namespace shadekiln
