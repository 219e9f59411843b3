#include "host/verify/reference_range.h"

#include "host/verify/accuracy.h"
#include "kernels/math/random.h"

namespace shadekiln {
namespace {

/// One scalar input, and the ends between which it moves.
struct MovingInput {
  double* value;
  double low;
  double center;
  double high;
  Vec3d slope{0};
};

std::vector<MovingInput> moving_inputs(const ModelEntry& model, ModelInput& input,
                                       Precision precision) {
  std::vector<MovingInput> inputs;
  const auto add = [&](Vec3d& vector, int components, double lowest, double highest) {
    for (int i = 0; i < components; ++i) {
      const double reach = kInputUlps * ulp_at(precision, vector[i]);
      inputs.push_back(
          {&vector[i], max(vector[i] - reach, lowest), vector[i], min(vector[i] + reach, highest)});
    }
  };
  add(input.light, 3, -1, 1);
  add(input.view, 3, -1, 1);
  for (size_t slot = 0; slot < model.parameters.size(); ++slot) {
    const Parameter& parameter = model.parameters[slot];
    if (parameter.kind > ParameterKind::kDirection) continue;
    add(input.arguments.slots[slot], parameter.kind == ParameterKind::kNumber ? 1 : 3,
        parameter.low, parameter.high);
  }
  return inputs;
}

}  // namespace

ValueRange reference_range(const ModelEntry& model, const ModelInput& input, Precision precision) {
  ModelInput moved = input;
  std::vector<MovingInput> inputs = moving_inputs(model, moved, precision);
  ValueRange range{Vec3d(DBL_MAX), Vec3d(-DBL_MAX)};
  const auto evaluate = [&] {
    const Vec3d value = model.reference(moved.arguments, moved.light, moved.view, precision);
    range = {glm::min(range.low, value), glm::max(range.high, value)};
    return value;
  };

  for (MovingInput& one : inputs) {
    *one.value = one.high;
    one.slope = evaluate();
    *one.value = one.low;
    one.slope -= evaluate();
    *one.value = one.center;
  }
  evaluate();
  for (int corner = 0; corner < 6; ++corner) {
    for (const MovingInput& one : inputs)
      *one.value = (one.slope[corner / 2] > 0) == (corner % 2 == 0) ? one.high : one.low;
    evaluate();
  }
  constexpr uint32_t kRandomPoints = 32;
  for (uint32_t point = 0, counter = 0; point < kRandomPoints; ++point) {
    for (const MovingInput& one : inputs) {
      const double u = to_unit_interval(hash(0, counter++));
      *one.value = one.low + (one.high - one.low) * (point % 2 == 0 ? u : std::round(u));
    }
    evaluate();
  }
  return range;
}

}  // namespace shadekiln
