// Where finished frames go.
#pragma once

#include <functional>

#include "host/job/selection.h"
#include "host/render/batch_slot.h"

namespace shadekiln {

class FrameSink {
 public:
  virtual ~FrameSink() = default;

  /// What it reads of an output on the host.
  [[nodiscard]] virtual Delivery delivery(const OutputSpec& output) const = 0;
  /// Those of the run's views that it already holds, in order. Several calls run at once.
  virtual std::vector<uint64_t> finished_views(const Selection::Run& /*run*/) { return {}; }
  /// Takes a slot's images. Several calls run at once. What it returns is called afterwards, one at
  /// a time and in the order of the frames, while the slot still holds them.
  virtual std::function<void()> store(BatchSlot& slot) = 0;
  /// Called when a file is found to be of no use, and whenever it costs frames: those of `run`
  /// that are not finished, which are `frames` in number.
  virtual void skip(const BadInput& /*input*/, const Selection::Run& /*run*/, uint64_t /*frames*/) {
  }
};

/// `--format none`: every output is rendered, and stays on the device.
class NullSink final : public FrameSink {
 public:
  [[nodiscard]] Delivery delivery(const OutputSpec& /*output*/) const override { return {}; }
  std::function<void()> store(BatchSlot& /*slot*/) override {
    return [] {};
  }
};

}  // namespace shadekiln
