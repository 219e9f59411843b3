// Runs a model's functions over arrays of directions, on either device and at any precision.
#pragma once

#include <span>

#include "host/device/buffer.h"
#include "host/models/catalog.h"

namespace shadekiln {

using Vectors = std::vector<Vec3d>;

/// The nearest value that the precision holds.
double round_to(Precision precision, double value);
Vec3d round_to(Precision precision, const Vec3d& value);

class ModelRunner {
 public:
  explicit ModelRunner(Device& device) : device_(device), queue_(device.make_queue()) {}

  [[nodiscard]] Device& device() const { return device_; }

  /// `first` and `second` are as ModelFunction says, equally long, and are rounded to the
  /// precision.
  Vectors run(ModelKernel kernel, const ModelArguments& arguments, ModelFunction function,
              Precision precision, std::span<const Vec3d> first, std::span<const Vec3d> second);

 private:
  Device& device_;
  Buffer<std::byte> planes_;
  std::unique_ptr<Queue> queue_;
};

}  // namespace shadekiln
