#pragma once

#include "host/job/output_spec.h"

namespace shadekiln {

/// The forms in which an output is wanted. The first two go to the host.
struct Delivery {
  bool pixels = false;
  bool png = false;    ///< Encoded by the kernels
  bool array = false;  ///< On the device, as the numbers that its file would hold
};

}  // namespace shadekiln
