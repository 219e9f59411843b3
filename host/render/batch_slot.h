// Renders one batch at a time on a queue of its own. A job runs on a few slots in turn, so that one
// batch is prepared and another is written while others are on the device.
#pragma once

#include "host/base/profile.h"
#include "host/render/hit_storage.h"
#include "host/render/output_images.h"
#include "host/render/pack_batch.h"
#include "host/render/subsurface_maps.h"
#include "kernels/integrator/fast/shade.h"

namespace shadekiln {

class BatchSlot {
 public:
  /// Once `stop` is set, work on the CPU throws Abandoned, and the slot is of no more use.
  BatchSlot(Device& device, std::vector<OutputSpec> outputs, const std::atomic<bool>* stop,
            Profile* profile);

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
  /// Charges the work that `enqueue` queues to a stage of the profile.
  template <class Enqueue>
  void timed(Stage stage, const Enqueue& enqueue);

  void reserve(const PackedBatch& packed, std::span<const Delivery> deliveries);
  /// The hit buffer must be clear.
  HitBuffer find_hits(const PackedBatch& packed, std::span<const Vec2i> offsets, int first_sample,
                      const TileBins& bins = {});
  void clear_hits(const HitBuffer& hits);
  void render_colors(const PackedBatch& packed, bool with_labels);
  void shade_pass(const PackedBatch& packed, const ShadePass& pass, bool keeps_hits);
  void label_and_clear(const PackedBatch& packed, const HitBuffer& centers);
  void render_labels(const PackedBatch& packed, const HitBuffer& centers);

  Device& device_;
  std::vector<OutputSpec> outputs_;
  Profile* profile_;
  bool wants_colors_;
  bool wants_labels_;
  Batch batch_;
  Staging staging_;
  HitStorage hits_;
  TileBins bins_;
  PatchList patches_{};
  SubsurfaceMaps maps_;
  Buffer<uint32_t> raster_scratch_;
  Buffer<std::byte> wave_scratch_;
  Buffer<PixelSum> sums_;
  std::vector<OutputImages> images_;
  EncodingScratch encoding_scratch_;
  std::vector<Vec2i> pattern_;
  std::unique_ptr<Queue> queue_;  // Last, so that its work ends before the buffers go.
};

/// How many of a pixel's samples one pass takes.
int layers_per_pass(const SceneSpec& settings);

}  // namespace shadekiln
