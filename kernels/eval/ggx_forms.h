// Five ways to write GGX's D that are equal on paper and differ in half precision.
#pragma once

#include "kernels/eval/model_kernels.h"

namespace shadekiln {

enum class GgxForm : uint8_t {
  kTextbook,      ///< α² / (π ((n·h)² (α² - 1) + 1)²)
  kCrossProduct,  ///< (k k)/π, with k = α / (|n × h|² + (α n·h)²)
  kClampedLate,   ///< min((k k)/π, 65504)
  kClampedEarly,  ///< min(k (k/π), 65504)
  kShipped,       ///< ggx_distribution: the last, with its squares scaled clear of the subnormals
};

/// For ModelFunction::kDistribution, with α in the first slot.
ModelKernel ggx_form_kernel(GgxForm form);

}  // namespace shadekiln
