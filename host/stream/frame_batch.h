// Finished frames, as arrays on the device that rendered them.
#pragma once

#include "host/render/frame_sink.h"
#include "host/stream/shared_device.h"

namespace shadekiln {

struct StreamedFrame {
  std::shared_ptr<const Variant> variant;
  BatchFrame place;
  Json more;  ///< Its scales and boxes, or null
};

/// Its frames have one size.
struct FrameBatch {
  std::shared_ptr<const Job> job;
  std::vector<StreamedFrame> frames;
  /// By output: N × H × W, and then the channels if there are several. Each has the numbers that
  /// the output's file would hold.
  std::map<std::string, Array> arrays;

  /// As in the manifest, without "files", and with "boxes" if the job has that output.
  [[nodiscard]] Json entry(size_t frame) const;
  /// Far sooner than from the entries.
  [[nodiscard]] std::vector<std::string> keys() const;
};

/// Joins and splits launches into batches of one length, and hands them on.
class BatchingSink : public FrameSink {
 public:
  /// With a `length` of 0, each launch is a batch.
  BatchingSink(std::shared_ptr<const Job> job, std::shared_ptr<SharedDevice> device, size_t length,
               std::function<void(FrameBatch)> hand_on);

  [[nodiscard]] Delivery delivery(const OutputSpec& output) const override;
  std::function<void()> store(BatchSlot& slot) override;
  /// Hands on what is left over.
  void flush();

 private:
  void take(BatchSlot& slot, std::span<const StreamedFrame> frames);
  /// `memory_for` gives an output's, for `length` frames of the slot's size.
  void begin_batch(BatchSlot& slot, size_t length,
                   const std::function<Buffer<char>(OutputImages&, size_t bytes)>& memory_for);

  std::shared_ptr<const Job> job_;
  std::shared_ptr<SharedDevice> device_;
  size_t length_;
  std::function<void(FrameBatch)> hand_on_;
  FrameBatch open_;
  std::unique_ptr<Queue> queue_;
};

}  // namespace shadekiln
