#include "host/dataset/encode_output.h"

#include <algorithm>

#include "host/base/npy.h"
#include "host/dataset/image_codecs.h"
#include "host/render/lane.h"
#include "kernels/math/srgb.h"

namespace shadekiln {
namespace {

template <class Channel>
ImageView<Channel> view_of(std::string_view pixels, const Vec2i& size) {
  const size_t channels = pixels.size() / sizeof(Channel) / size.x / size.y;
  return {reinterpret_cast<const Channel*>(pixels.data()), size, static_cast<int>(channels)};
}

/// A PNG of `convert(index of a channel's value)`.
template <class Integer, class Channel, class Convert>
std::string converted_png(const ImageView<Channel>& image, const Convert& convert) {
  std::vector<Integer> values(image.count());
  for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<Integer>(convert(i));
  return encode_png(ImageView<Integer>{values.data(), image.size, image.channels});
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

EncodedOutput length_png(const ImageView<float>& depth, std::optional<double> fixed_scale) {
  const double farthest = *std::max_element(depth.data, depth.data + depth.count());
  // The finest power of ten that holds the frame.
  const double scale = fixed_scale.value_or(
      farthest > 0 ? std::pow(10.0, std::ceil(std::log10(farthest / UINT16_MAX))) : 1);
  if (std::round(farthest / scale) > UINT16_MAX) {
    throw InputError(
        "a distance of {:g} does not fit png16 at scale {:g}, which ends at {:g}; raise the scale "
        "or "
        "leave it out",
        farthest, scale, scale * UINT16_MAX);
  }
  // 0 must keep meaning that nothing was hit.
  const auto steps = [&](size_t i) {
    return depth.data[i] > 0 ? max(std::round(depth.data[i] / scale), 1.0) : 0;
  };
  return {converted_png<uint16_t>(depth, steps), scale};
}

/// (n + 1) / 2, and black where nothing is hit: no unit vector gives black.
template <class Integer>
std::string normal_png(const ImageView<float>& normal) {
  return converted_png<Integer>(normal, [&](size_t i) {
    const float* n = normal.data + i / 3 * 3;
    if (n[0] == 0 && n[1] == 0 && n[2] == 0) return 0.0F;
    return std::round(saturate(normal.data[i] * 0.5F + 0.5F) * std::numeric_limits<Integer>::max());
  });
}

template <class Integer>
std::string fraction_png(const ImageView<float>& image) {
  return converted_png<Integer>(image, [&](size_t i) {
    return std::round(image.data[i] * std::numeric_limits<Integer>::max());
  });
}

template <class Integer>
std::string color_png(const ImageView<float>& image) {
  return converted_png<Integer>(image, [&](size_t i) {
    return std::round(linear_to_srgb(image.data[i]) * std::numeric_limits<Integer>::max());
  });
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
  switch (spec.info().quantity) {
    case Quantity::kLength: return length_png(view_of<float>(pixels, size), spec.scale);
    case Quantity::kDirection: return {normal_png<Integer>(view_of<float>(pixels, size))};
    case Quantity::kFraction: return {fraction_png<Integer>(view_of<float>(pixels, size))};
    case Quantity::kColor: return {color_png<Integer>(view_of<float>(pixels, size))};
    case Quantity::kId: {
      const auto ids = view_of<uint32_t>(pixels, size);
      return {converted_png<uint16_t>(ids, [&](size_t i) { return ids.data[i]; })};
    }
    case Quantity::kFlag:
      return {converted_png<uint8_t>(view_of<uint8_t>(pixels, size),
                                     [&](size_t i) { return pixels[i] * 255; })};
    default: return {encode_png(view_of<Integer>(pixels, size))};
  }
}

}  // namespace

EncodedOutput encode_output(const OutputSpec& spec, std::string_view pixels, const Vec2i& size) {
  switch (spec.type) {
    case FileType::kNpy: return {as_npy(spec.info(), pixels, size)};
    case FileType::kExr: return {encode_exr(view_of<float>(pixels, size))};
    case FileType::kHdr: return {encode_hdr(view_of<float>(pixels, size))};
    case FileType::kJpg: return {opaque_jpg(view_of<uint8_t>(pixels, size))};
    case FileType::kPng16: return as_png<uint16_t>(spec, pixels, size);
    default: return as_png<uint8_t>(spec, pixels, size);
  }
}

double estimated_bytes(const OutputSpec& spec, const Vec2i& size) {
  const double raw = static_cast<double>(spec.bytes_per_pixel()) * size.x * size.y;
  if (spec.type == FileType::kNpy) return raw;
  if (spec.info().quantity >= Quantity::kId) return raw * 0.005;
  constexpr std::array kShareOfRaw{0.07, 0.15, 0.03, 1.0, 0.25, 0.08};  // By FileType.
  return raw * kShareOfRaw[static_cast<size_t>(spec.type)];
}

}  // namespace shadekiln
