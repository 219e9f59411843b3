// Where finished frames go.
#pragma once

#include <functional>

#include "host/render/lane.h"

namespace shadekiln {

class FrameSink {
 public:
  virtual ~FrameSink() = default;

  /// What it reads of an output on the host.
  [[nodiscard]] virtual Delivery delivery(const OutputSpec& output) const = 0;
  /// Tells which of a variant's views it already holds. An empty function means none.
  virtual std::function<bool(uint64_t view)> finished_views(const Variant& /*variant*/) {
    return {};
  }
  /// Takes a lane's images. Several calls run at once. What it returns is called afterwards, one at
  /// a time and in the order of the frames, while the lane still holds them.
  virtual std::function<void()> store(Lane& lane) = 0;
  /// Called whenever frames are left out for want of an asset.
  virtual void skip(const BadAsset& /*asset*/, uint64_t /*frames*/) {}
};

/// `--format none`: every output is rendered, and stays on the device.
class NullSink final : public FrameSink {
 public:
  [[nodiscard]] Delivery delivery(const OutputSpec& /*output*/) const override { return {}; }
  std::function<void()> store(Lane& /*lane*/) override {
    return [] {};
  }
};

}  // namespace shadekiln
