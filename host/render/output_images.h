// One output's images for a batch, and their way to the host.
#pragma once

#include "host/render/delivery.h"
#include "host/render/png_encoder.h"

namespace shadekiln {

/// Device memory that the outputs of one queue use in turn.
struct EncodingScratch {
  Buffer<std::byte> integers;
  Buffer<std::byte> png;
};

/// Scene units per step of a length in png16. Throws InputError if it does not fit a fixed scale.
double length_scale(double farthest, std::optional<double> fixed_scale);

class OutputImages {
 public:
  explicit OutputImages(const OutputSpec& spec) : spec_(spec) {}

  /// Throws OutOfMemory.
  void reserve(Device& device, const Vec2i& size, size_t frames, Delivery delivery,
               EncodingScratch& scratch);

  // The steps that follow rendering, in order. The last must wait until the others are done.
  void encode(Queue& queue, const EncodingScratch& scratch);
  void download_pixels(Queue& queue);
  void download_pngs(Device& device, Queue& queue);

  [[nodiscard]] const OutputSpec& spec() const { return spec_; }
  [[nodiscard]] Delivery delivery() const { return delivery_; }
  [[nodiscard]] char* on_device() const { return device_.data(); }

  [[nodiscard]] std::string_view pixels(size_t frame) const {
    return {host_.data() + frame * frame_bytes(), frame_bytes()};
  }
  [[nodiscard]] std::string_view png(size_t frame) const { return encoder_.file(frame); }
  /// For a length that is delivered as png16's integers. Throws as length_scale does.
  [[nodiscard]] std::optional<double> scale(size_t frame) const;
  /// Of an output that is delivered as one. It may be moved from.
  [[nodiscard]] Buffer<char>& array() { return spec_.is_quantized() ? integers_ : device_; }

 private:
  [[nodiscard]] size_t frame_bytes() const { return spec_.bytes_per_pixel() * size_.x * size_.y; }

  OutputSpec spec_;
  Vec2i size_{0};
  uint32_t frames_ = 0;
  Delivery delivery_;
  Buffer<char> device_;
  Buffer<char> host_;
  Buffer<char> integers_;
  Buffer<uint64_t> farthest_;
  Buffer<uint64_t> host_farthest_;
  PngEncoder encoder_;
};

}  // namespace shadekiln
