#include "host/verify/accuracy.h"

#include <algorithm>

#include "host/verify/reference_range.h"

namespace shadekiln {
namespace {

struct FloatFormat {
  int fraction_bits;
  int lowest_exponent;
};

FloatFormat format_of(Precision precision) {
  return std::array<FloatFormat, 3>{
      {{52, -1022}, {23, -126}, {10, -14}}}[static_cast<size_t>(precision)];
}

Percentiles percentiles_of(std::vector<float>& values) {
  if (values.empty()) return {};
  const auto at = [&](double share) {
    const auto nth =
        values.begin() + static_cast<ptrdiff_t>(share * static_cast<double>(values.size() - 1));
    std::ranges::nth_element(values, nth);
    return *nth;
  };
  return {at(0.5), at(0.99), at(0.999), at(1)};
}

/// Gathers one row's errors.
class Tally {
 public:
  Tally(ModelUnderTest& tested, Precision precision, bool against_same_precision)
      : model_(tested.model()),
        row_{tested.device().id(), precision, against_same_precision, kToleranceUlps} {}

  void add(const ModelInput& input, const Vec3d& result, const Vec3d& expected) {
    std::optional<ValueRange> range;
    for (int channel = 0; channel < 3; ++channel) {
      const double value = result[channel];
      const double error = std::abs(value - expected[channel]);
      const double ulps = error / ulp_at(row_.precision, expected[channel]);
      ++row_.values;
      row_.nans += std::isnan(value) ? 1 : 0;
      row_.infinities += std::isinf(value) ? 1 : 0;
      if (!std::isfinite(error)) {
        consider({DBL_MAX, 0}, input, result, expected);
        continue;
      }
      const bool nonzero = round_to(row_.precision, expected[channel]) != 0;
      if (nonzero) {
        ulps_.push_back(static_cast<float>(min(ulps, 1e30)));
        relative_.push_back(static_cast<float>(min(error / std::abs(expected[channel]), 1e30)));
      }
      double excess = 0;
      if (ulps > row_.tolerance_ulps) {
        if (!range) range = reference_range(model_, input, row_.precision);
        excess = excess_ulps(value, expected[channel], range->low[channel], range->high[channel]);
      }
      consider({excess, nonzero ? ulps : 0}, input, result, expected);
    }
  }

  Accuracy finish() {
    row_.ulps = percentiles_of(ulps_);
    row_.relative = percentiles_of(relative_);
    const ModelInput& in = worst_input_;
    row_.worst_command = fmt::format(
        "shadekiln eval {}{} --light={},{},{} --view={},{},{} --precision {} --device {}",
        model_.info.name, parameter_options(model_, in.arguments), in.light.x, in.light.y,
        in.light.z, in.view.x, in.view.y, in.view.z, name_of(row_.precision), row_.device);
    return row_;
  }

 private:
  /// By how much a value fails; 0 if it passes. Two devices may lie at opposite ends of the range.
  [[nodiscard]] double excess_ulps(double value, double expected, double low, double high) const {
    const double outside = row_.against_same_precision
                               ? (std::abs(value - expected) - (high - low)) / 2
                               : max(low - value, value - high);
    if (outside < std::ldexp(1.0, format_of(row_.precision).lowest_exponent)) return 0;
    return max(outside / ulp_at(row_.precision, value) - row_.tolerance_ulps, 0.0);
  }

  void consider(std::pair<double, double> excess_and_ulps, const ModelInput& input,
                const Vec3d& result, const Vec3d& expected) {
    row_.failures += excess_and_ulps.first > 0 ? 1 : 0;
    if (excess_and_ulps <= worst_) return;
    worst_ = excess_and_ulps;
    worst_input_ = input;
    row_.worst_result = result;
    row_.worst_reference = expected;
  }

  const ModelEntry& model_;
  Accuracy row_;
  std::vector<float> ulps_;
  std::vector<float> relative_;
  std::pair<double, double> worst_{-1, -1};
  ModelInput worst_input_{};
};

/// Rounded, and kept within their ranges, so that `eval` takes them.
ModelArguments rounded_arguments(const ModelEntry& model, ModelArguments arguments,
                                 Precision precision) {
  for (size_t slot = 0; slot < model.parameters.size(); ++slot) {
    for (int i = 0; i < 3; ++i) {
      double& value = arguments.slots[slot][i];
      value = round_to(precision, precision == Precision::kF16 ? min(value, 65504.0) : value);
      if (value > model.parameters[slot].high) value -= ulp_at(precision, value);
      if (value < model.parameters[slot].low) value += ulp_at(precision, value);
    }
  }
  return arguments;
}

void measure_at(Precision precision, ModelUnderTest& cpu, ModelUnderTest* other,
                const std::vector<ParameterSet>& sets, size_t pairs_per_set,
                std::vector<Accuracy>& rows) {
  Tally on_cpu(cpu, precision, false);
  Tally on_other(other != nullptr ? *other : cpu, precision, false);
  Tally between(other != nullptr ? *other : cpu, precision, true);
  for (uint32_t seed = 0; seed < sets.size(); ++seed) {
    const ModelArguments arguments =
        rounded_arguments(cpu.model(), sets[seed].arguments, precision);
    auto [lights, views] = direction_pairs(cpu, arguments, pairs_per_set, seed);
    for (Vectors* vectors : {&lights, &views}) {
      for (Vec3d& v : *vectors) v = round_to(precision, unit(v));
    }
    const Vectors cpu_results = cpu.run(arguments, ModelFunction::kEval, precision, lights, views);
    const Vectors other_results =
        other != nullptr ? other->run(arguments, ModelFunction::kEval, precision, lights, views)
                         : Vectors();
    ModelInput input{cpu.with_table(arguments), Vec3d(0), Vec3d(0)};
    for (size_t i = 0; i < lights.size(); ++i) {
      input.light = lights[i];
      input.view = views[i];
      const Vec3d expected =
          cpu.model().reference(input.arguments, input.light, input.view, precision);
      on_cpu.add(input, cpu_results[i], expected);
      if (other == nullptr) continue;
      on_other.add(input, other_results[i], expected);
      if (precision != Precision::kF64) between.add(input, other_results[i], cpu_results[i]);
    }
  }
  // In f64 the CPU is the reference itself.
  if (precision != Precision::kF64) rows.push_back(on_cpu.finish());
  if (other != nullptr) rows.push_back(on_other.finish());
  if (other != nullptr && precision != Precision::kF64) rows.push_back(between.finish());
}

}  // namespace

double ulp_at(Precision precision, double value) {
  const FloatFormat format = format_of(precision);
  return std::ldexp(1.0,
                    clamp(std::ilogb(value), format.lowest_exponent, 1023) - format.fraction_bits);
}

std::vector<Accuracy> measure_accuracy(ModelUnderTest& cpu, ModelUnderTest* other,
                                       const std::vector<ParameterSet>& sets,
                                       size_t pairs_per_set) {
  std::vector<Accuracy> rows;
  for (const Precision precision : kPrecisions) {
    if (precision != Precision::kF64 || other != nullptr)
      measure_at(precision, cpu, other, sets, pairs_per_set, rows);
  }
  return rows;
}

}  // namespace shadekiln
