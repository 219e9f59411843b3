#pragma once

#include "host/job/output_spec.h"

namespace shadekiln {

/// The forms in which an output goes to the host. With neither, it stays on the device.
struct Delivery {
  bool pixels = false;
  bool png = false;  ///< Encoded by the kernels
};

}  // namespace shadekiln
