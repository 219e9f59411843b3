#include "host/render/output_images.h"

#include "kernels/encode/quantize.h"

namespace shadekiln {

void OutputImages::reserve(Device& device, const Vec2i& size, size_t frames, Delivery delivery,
                           EncodingScratch& scratch) {
  size_ = size;
  frames_ = static_cast<uint32_t>(frames);
  delivery_ = delivery;
  device_.reserve(device, frames * frame_bytes());
  if (delivery.pixels) host_.reserve(device, frames * frame_bytes(), Memory::kHost);
  if (!delivery.png) return;
  const PngFormat format{size, spec_.info().channels, spec_.png_channel_bytes()};
  encoder_.reserve(device, format, frames_, scratch.png);
  if (spec_.info().quantity == Quantity::kDisplay) return;
  scratch.integers.reserve(device, frames * format.image_bytes());
  farthest_.reserve(device, frames);
  host_farthest_.reserve(device, frames, Memory::kHost);
}

void OutputImages::encode(Queue& queue, const EncodingScratch& scratch) {
  if (!delivery_.png) return;
  const Quantity quantity = spec_.info().quantity;
  if (quantity == Quantity::kDisplay) {
    encoder_.encode(queue, device_.data(), scratch.png);
    return;
  }
  const LabelImage first{device_.data(), quantity,
                         spec_.png_channel_bytes() == 1 ? 255.0F : 65535.0F,
                         spec_.scale.value_or(0)};
  const size_t values = static_cast<size_t>(size_.x) * size_.y * spec_.info().channels;
  queue.clear(farthest_.data(), frames_ * sizeof(uint64_t));
  quantize(queue.executor(), {first, frames_, values, scratch.integers.data(), farthest_.data()});
  encoder_.encode(queue, scratch.integers.data(), scratch.png);
  queue.copy(host_farthest_.data(), farthest_.data(), frames_ * sizeof(uint64_t));
}

void OutputImages::download_pixels(Queue& queue) {
  if (delivery_.pixels) queue.copy(host_.data(), device_.data(), frames_ * frame_bytes());
}

void OutputImages::download_pngs(Device& device, Queue& queue) {
  if (delivery_.png) encoder_.download(device, queue);
}

}  // namespace shadekiln
