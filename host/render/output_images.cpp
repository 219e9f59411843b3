#include "host/render/output_images.h"

#include "kernels/encode/quantize.h"

namespace shadekiln {

double length_scale(double farthest, std::optional<double> fixed_scale) {
  const double scale = fixed_scale.value_or(finest_scale(farthest));
  if (std::round(farthest / scale) > UINT16_MAX) {
    throw InputError(
        "a distance of {:g} does not fit png16 at scale {:g}, which ends at {:g}; raise the scale "
        "or leave it out",
        farthest, scale, scale * UINT16_MAX);
  }
  return scale;
}

void OutputImages::reserve(Device& device, const Vec2i& size, size_t frames, Delivery delivery,
                           EncodingScratch& scratch) {
  size_ = size;
  frames_ = static_cast<uint32_t>(frames);
  delivery_ = delivery;
  device_.reserve(device, frames * frame_bytes());
  if (delivery.pixels) host_.reserve(device, frames * frame_bytes(), Memory::kHost);
  const PngFormat format{size, spec_.info().channels, spec_.png_channel_bytes()};
  if (delivery.png) encoder_.reserve(device, format, frames_, scratch.png);
  if (!spec_.is_quantized() || !(delivery.png || delivery.array)) return;
  if (delivery.array) integers_.reserve(device, frames * format.image_bytes());
  else scratch.integers.reserve(device, frames * format.image_bytes());
  farthest_.reserve(device, frames);
  host_farthest_.reserve(device, frames, Memory::kHost);
}

void OutputImages::encode(Queue& queue, const EncodingScratch& scratch) {
  void* stored = device_.data();
  if (spec_.is_quantized()) {
    stored = delivery_.array ? static_cast<void*>(integers_.data()) : scratch.integers.data();
    const LabelImage first{device_.data(), spec_.info().quantity,
                           spec_.png_channel_bytes() == 1 ? 255.0F : 65535.0F,
                           spec_.scale.value_or(0)};
    const size_t values = static_cast<size_t>(size_.x) * size_.y * spec_.info().channels;
    queue.clear(farthest_.data(), frames_ * sizeof(uint64_t));
    quantize(queue.executor(), {first, frames_, values, stored, farthest_.data()});
    queue.copy(host_farthest_.data(), farthest_.data(), frames_ * sizeof(uint64_t));
  }
  if (delivery_.png) encoder_.encode(queue, stored, scratch.png);
}

std::optional<double> OutputImages::scale(size_t frame) const {
  if (!spec_.is_quantized() || spec_.info().quantity != Quantity::kLength) return std::nullopt;
  return length_scale(bit_cast<float>(static_cast<uint32_t>(host_farthest_.data()[frame])),
                      spec_.scale);
}

void OutputImages::download_pixels(Queue& queue) {
  if (delivery_.pixels) queue.copy(host_.data(), device_.data(), frames_ * frame_bytes());
}

void OutputImages::download_pngs(Device& device, Queue& queue) {
  if (delivery_.png) encoder_.download(device, queue);
}

}  // namespace shadekiln
