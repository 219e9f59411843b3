// Renders one batch at a time on a queue of its own. A job runs on a few slots in turn, so that one
// batch is prepared and another is written while others are on the device.
#pragma once

#include "host/base/profile.h"
#include "host/render/adaptive_sampler.h"
#include "host/render/hit_storage.h"
#include "host/render/output_images.h"
#include "host/render/pack_batch.h"
#include "host/render/subsurface_maps.h"

namespace shadekiln {

class BatchSlot {
 public:
  /// Once `stop` is set, work on the CPU throws Abandoned, and the slot is of no more use.
  BatchSlot(Device& device, std::vector<OutputSpec> outputs, const std::atomic<bool>* stop,
            Profile* profile, size_t wave_bytes);
  BatchSlot(const BatchSlot&) = delete;
  BatchSlot& operator=(const BatchSlot&) = delete;
  /// Its work ends before its buffers go.
  ~BatchSlot() { queue_.reset(); }

  /// Queues the work, once the last batch is done. `deliveries` has one for each output. Throws
  /// OutOfMemory before anything is queued.
  void render(Batch batch, std::span<const Delivery> deliveries);
  /// Returns when everything is delivered.
  void finish();

  [[nodiscard]] const Batch& batch() const { return batch_; }
  [[nodiscard]] const std::vector<OutputSpec>& outputs() const { return outputs_; }
  [[nodiscard]] const OutputImages& images(Output output) const;
  /// In the order of `outputs`.
  [[nodiscard]] std::span<OutputImages> images() { return images_; }
  /// For an output whose pixels are delivered.
  [[nodiscard]] std::string_view image(Output output, size_t frame) const {
    return images(output).pixels(frame);
  }
  [[nodiscard]] Profile* profile() const { return profile_; }

 private:
  /// An output's images on the device, or null if it is not wanted with this size of pixel.
  template <class Pixel>
  [[nodiscard]] Pixel* device_images(Output output) const;

  void reserve(std::span<const Delivery> deliveries);
  /// Queues all of the batch's work.
  void launch();
  /// The hit buffer must be clear.
  HitBuffer find_hits(std::span<const Vec2i> offsets, int first_sample, const TileBins& bins = {});
  void clear_hits(const HitBuffer& hits);
  void render_colors(bool with_labels);
  void shade_pass(const FilmPass& pass, bool keeps_hits);
  void trace_paths(const FilmPass& pass);
  void label_and_clear(const HitBuffer& centers);
  void render_labels(const HitBuffer& centers);

  Device& device_;
  std::vector<OutputSpec> outputs_;
  Profile* profile_;
  bool wants_colors_;
  bool wants_labels_;
  Batch batch_;
  Staging staging_;
  PackedBatch packed_{};
  bool is_launched_ = true;
  HitStorage hits_;
  TileBins bins_;
  PatchList patches_{};
  SubsurfaceMaps maps_;
  Buffer<uint32_t> raster_scratch_;
  Buffer<PixelSum> sums_;
  std::vector<OutputImages> images_;
  EncodingScratch encoding_scratch_;
  std::vector<Vec2i> pattern_;
  std::unique_ptr<Queue> queue_;
  StageTimer timed_;
  WaveRunner waves_;
  AdaptiveSampler adaptive_;
};

/// How many of a pixel's samples one pass takes.
int layers_per_pass(const SceneSpec& settings);

}  // namespace shadekiln
