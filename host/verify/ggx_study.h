// What half precision does to each way of writing GGX's D.
#pragma once

#include "host/models/model_runner.h"
#include "kernels/eval/ggx_forms.h"

namespace shadekiln {

inline constexpr std::array<std::string_view, 5> kGgxFormNames{
    "textbook", "cross-product", "min((k k)/π, 65504)", "min(k (k/π), 65504)", "shipped"};

struct GgxFormResult {
  /// The largest relative error, against f64 at the unrounded normal, over the lobe's core: where D
  /// is at least a hundredth of its peak. Infinite if D overflows.
  double error;
  double projected_area;  ///< ∫ D cos, which should be 1.
};

GgxFormResult measure_ggx_form(ModelRunner& runner, GgxForm form, Precision precision,
                               double alpha);

}  // namespace shadekiln
