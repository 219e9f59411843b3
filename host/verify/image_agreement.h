// `verify`'s check of whole pictures from both devices.
#pragma once

#include "host/device/device.h"
#include "host/models/catalog.h"
#include "kernels/math/precision.h"

namespace shadekiln {

struct ImageAgreement {
  static constexpr double kLeastShare = 0.999;
  /// Both devices draw the same random numbers, so only rounding sends a path another way.
  static constexpr double kMostOfNoise = 0.25;

  Precision precision;
  double share_within_one_step;
  /// Only for the scene with bounces: the RMS difference between the devices, over that between
  /// two seeds on the CPU.
  std::optional<double> share_of_noise{};

  [[nodiscard]] bool passed() const {
    return share_of_noise ? *share_of_noise <= kMostOfNoise : share_within_one_step >= kLeastShare;
  }
};

/// A knot under direct light at each precision, and then a textured scene with shadows and bounces.
std::vector<ImageAgreement> compare_images(const ModelEntry& model, Device& cpu, Device& gpu);

}  // namespace shadekiln
