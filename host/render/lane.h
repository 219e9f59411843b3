// Renders one batch at a time on a queue of its own. A job runs on a few lanes in turn, so that one
// batch is prepared and another is written while a third is on the device.
#pragma once

#include "host/render/hit_storage.h"
#include "host/render/pack_batch.h"
#include "host/render/subsurface_maps.h"
#include "kernels/shade/shade.h"

namespace shadekiln {

class Lane {
 public:
  /// Once `stop` is set, work on the CPU throws Abandoned, and the lane is of no more use.
  Lane(Device& device, std::vector<OutputSpec> outputs, const std::atomic<bool>* stop);

  /// Queues the work, once the last batch is done. With `download`, the images also go to the host.
  /// Throws OutOfMemory before anything is queued.
  void render(Batch batch, bool download);
  void wait() { queue_->wait(); }

  [[nodiscard]] const Batch& batch() const { return batch_; }
  [[nodiscard]] const std::vector<OutputSpec>& outputs() const { return outputs_; }
  /// After `wait`, for a batch that was downloaded.
  [[nodiscard]] std::string_view image(Output output, size_t frame) const;

 private:
  struct Images {
    Buffer<char> device;
    Buffer<char> host;
  };

  [[nodiscard]] size_t pixels_per_frame() const;
  /// An output's images on the device, or null if it is not wanted with this size of pixel.
  template <class Pixel>
  [[nodiscard]] Pixel* device_images(Output output) const;
  void reserve(bool download);
  /// Replaces the hits that the buffer holds.
  HitBuffer find_hits(const PackedBatch& packed, std::span<const Vec2i> offsets, int first_sample);
  void clear_hits();
  void render_colors(const PackedBatch& packed);
  void render_labels(const PackedBatch& packed);

  Device& device_;
  std::vector<OutputSpec> outputs_;
  bool wants_colors_;
  bool wants_labels_;
  Batch batch_;
  Staging staging_;
  HitStorage hits_;
  SubsurfaceMaps maps_;
  std::optional<HitBuffer> held_hits_;
  Buffer<uint32_t> raster_scratch_;
  Buffer<PixelSum> sums_;
  std::vector<Images> images_;
  std::vector<Vec2i> pattern_;
  std::unique_ptr<Queue> queue_;  // Last, so that its work ends before the buffers go.
};

/// How many of a pixel's samples one pass takes.
int layers_per_pass(const SceneSpec& settings);

}  // namespace shadekiln
