// Lays a batch out for the kernels.
#pragma once

#include "host/render/batch.h"
#include "host/render/staging.h"
#include "kernels/integrator/wavefront/integrator.h"
#include "kernels/raster/rasterize.h"

namespace shadekiln {

/// Its pointers are into the staging block's copy on the device.
struct PackedBatch {
  BatchView view;
  std::vector<DrawGroup> groups;
  bool shares_views;     ///< Some frame has the same view as an earlier one.
  uint32_t most_lights;  ///< In any frame
  WaveNeeds needs;
};

/// Fills `staging`, which the caller then uploads. `interiors` has each frame's, or is empty.
PackedBatch pack_batch(const Batch& batch, Device& device, Staging& staging,
                       std::span<const Interior* const> interiors = {});

}  // namespace shadekiln
