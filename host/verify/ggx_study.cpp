#include "host/verify/ggx_study.h"

#include "host/verify/quadrature.h"

namespace shadekiln {

GgxFormResult measure_ggx_form(ModelRunner& runner, GgxForm form, Precision precision,
                               double alpha) {
  static const Nodes normals = projected_hemisphere(4096, 3);
  ModelArguments arguments{};
  arguments.slots[0] = Vec3d(round_to(precision, alpha));
  const auto distribution = [&](GgxForm written_as, Precision in) {
    return runner.run(ggx_form_kernel(written_as), arguments, ModelFunction::kDistribution, in,
                      normals.directions, normals.directions);
  };
  const Vectors values = distribution(form, precision);
  const Vectors exact = distribution(GgxForm::kShipped, Precision::kF64);
  GgxFormResult result{0, min(normals.integrate(values).x, HUGE_VAL)};
  for (size_t i = 0; i < values.size(); ++i) {
    if (exact[i].x >= 1 / (100 * kPi * square(alpha)))
      result.error = max(min(std::abs(values[i].x / exact[i].x - 1), HUGE_VAL), result.error);
  }
  return result;
}

}  // namespace shadekiln
