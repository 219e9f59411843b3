// The values that f64 takes as a model's inputs move by a few ULPs of a lower precision.
#pragma once

#include "host/models/catalog.h"

namespace shadekiln {

struct ModelInput {
  ModelArguments arguments;  ///< With its table in host memory
  Vec3d light;
  Vec3d view;
};

struct ValueRange {
  Vec3d low;
  Vec3d high;
};

/// Sampled, not bounded, so it can only be too narrow: each input alone, the corners towards which
/// the slopes point, and random points of the box.
ValueRange reference_range(const ModelEntry& model, const ModelInput& input, Precision precision);

}  // namespace shadekiln
