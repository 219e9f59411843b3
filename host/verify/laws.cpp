#include "host/verify/laws.h"

#include <algorithm>

#include "host/verify/quadrature.h"

namespace shadekiln {
namespace {

struct Law {
  std::string_view name;
  std::string_view measure;
  double tolerance;
};

/// The quadrature is good to about a tenth of this.
constexpr double kIntegralTolerance = 0.002;

constexpr Law kNonNegative{"non-negativity", "values that are negative or not finite", 0};
constexpr Law kReciprocity{"reciprocity", "relative change when light and viewer swap", 1e-9};
constexpr Law kEnergy{"energy", "albedo above 1", kIntegralTolerance};
constexpr Law kNormalisedD{"normalised D", "distance of the projected area from 1",
                           kIntegralTolerance};
constexpr Law kNormalisedPdf{"pdf integrates to 1", "distance of the integral from 1",
                             kIntegralTolerance};
constexpr Law kCoverage{"pdf covers eval", "albedo where the pdf is 0", 1e-9};
// A right sampler exceeds 5.5 once in 50 million tries, and a run makes a few thousand.
constexpr Law kChiSquare{"sample follows pdf", "standard deviations of chi-square above its mean",
                         5.5};

/// Pearson's statistic as a normal deviate (Wilson and Hilferty 1931). Thin bins are pooled.
double chi_square_deviate(const std::vector<double>& observed,
                          const std::vector<double>& expected) {
  constexpr double kLeastExpected = 10;
  double statistic = 0;
  double freedom = 0;
  double pooled_observed = 0;
  double pooled_expected = 0;
  for (size_t bin = 0; bin < observed.size(); ++bin) {
    if (expected[bin] < kLeastExpected) {
      pooled_observed += observed[bin];
      pooled_expected += expected[bin];
    } else {
      statistic += square(observed[bin] - expected[bin]) / expected[bin];
      ++freedom;
    }
  }
  statistic += square(pooled_observed - pooled_expected) / max(pooled_expected, kLeastExpected);
  const double variance = 2 / (9 * max(freedom, 1.0));
  return (std::cbrt(statistic / max(freedom, 1.0)) - 1 + variance) / std::sqrt(variance);
}

size_t count_invalid(const Vectors& values) {
  return std::ranges::count_if(values, [](const Vec3d& v) {
    return any(isnan(v)) || any(isinf(v)) || max_component(-v) > 0;
  });
}

LightGrid grid_for(ModelUnderTest& tested, const ModelArguments& arguments, const Vec3d& view) {
  if (!tested.model().info.transmits) return LightGrid(view);
  // The centre of the sampler's last lobe.
  const Vec3d refracted =
      tested.run(arguments, ModelFunction::kSample, Precision::kF64, {{0, 0, 1 - 1e-9}}, {view})[0];
  return LightGrid(view, refracted.z < 0 ? unit(refracted) : Vec3d(0, 0, -1));
}

class LawChecker {
 public:
  LawChecker(ModelUnderTest& tested, size_t samples)
      : tested_(tested), model_(tested.model()), samples_(samples) {
    // Off the tangent's plane, so that an anisotropic model shows both its axes.
    for (const double cosine : {1.0, 0.5, 0.1}) {
      const Vec3d view = direction_at_height(cosine, 0.1);
      grids_.emplace_back(view, LightGrid(view));
    }
  }

  void check(const ParameterSet& set) {
    set_ = &set;
    ++seed_;
    check_pairs();
    if (model_.has_distribution) {
      const Vectors d = run(ModelFunction::kDistribution, normals_.directions, normals_.directions);
      record(kNormalisedD, true, std::abs(normals_.integrate(d).x - 1), "");
    }
    if (model_.is_delta(set.arguments)) return;
    for (const auto& [view, grid] : grids_) {
      if (model_.info.transmits) check_view(view, grid_for(tested_, set.arguments, view));
      else check_view(view, grid);
    }
  }

  std::vector<LawResult> results;

 private:
  Vectors run(ModelFunction function, const Vectors& first, const Vectors& second,
              Precision precision = Precision::kF64) {
    return tested_.run(set_->arguments, function, precision, first, second);
  }

  void record(const Law& law, bool claimed, double deviation, const std::string& place) {
    auto result = std::ranges::find_if(results, [&](const LawResult& other) {
      return other.law == law.name && other.as_published == set_->as_published &&
             other.claimed == claimed;
    });
    if (result == results.end()) {
      result = results.insert(result,
                              {law.name, set_->as_published, claimed, law.measure, law.tolerance});
    }
    if (deviation <= result->deviation) return;
    result->deviation = min(deviation, DBL_MAX);  // Also turns a NaN into a failure.
    result->where = parameter_options(model_, set_->arguments).erase(0, 1) + place;
  }

  void check_pairs() {
    const auto [lights, views] = direction_pairs(tested_, set_->arguments, samples_ / 8, seed_);
    const Vectors forward = run(ModelFunction::kEval, lights, views);
    const Vectors backward = run(ModelFunction::kEval, views, lights);
    size_t invalid = count_invalid(forward) + count_invalid(backward);
    for (const Precision precision : kPrecisions)
      invalid += count_invalid(run(ModelFunction::kPdf, lights, views, precision));
    record(kNonNegative, true, static_cast<double>(invalid), "");

    double worst = 0;
    for (size_t i = 0; i < lights.size(); ++i) {
      if (lights[i].z < 1e-3 || views[i].z < 1e-3) continue;
      const Vec3d there = forward[i] / lights[i].z;
      const Vec3d back = backward[i] / views[i].z;
      worst = max(max_component(glm::abs(there - back) / (glm::max(there, back) + 1e-6)), worst);
    }
    record(kReciprocity, model_.info.laws.reciprocal && !set_->as_published, worst, "");
  }

  void check_view(const Vec3d& view, const LightGrid& grid) {
    const std::string place = fmt::format(", viewer at cosine {}", view.z);
    const Vectors views(grid.directions.size(), view);
    Vectors values = run(ModelFunction::kEval, grid.directions, views);
    const bool bounded = model_.info.laws.conserves_energy && !set_->as_published &&
                         model_.within_energy_bound(set_->arguments);
    record(kEnergy, bounded, max_component(grid.integrate(values)) - 1, place);

    const Vectors densities = run(ModelFunction::kPdf, grid.directions, views);
    record(kNormalisedPdf, true, std::abs(grid.integrate(densities).x - 1), place);
    std::vector<double> expected(LightGrid::kBins);
    for (size_t node = 0; node < values.size(); ++node) {
      expected[grid.bins[node]] +=
          densities[node].x * grid.weights[node] * static_cast<double>(samples_);
      if (densities[node].x > 0) values[node] = Vec3d(0);
    }
    record(kCoverage, true, max_component(grid.integrate(values)), place);

    std::vector<double> observed(LightGrid::kBins);
    bool all_unit = true;
    for (const Vec3d& light : run(ModelFunction::kSample, random_triples(samples_, ++seed_),
                                  Vectors(samples_, view), Precision::kF32)) {
      all_unit = all_unit && std::abs(length(light) - 1) < 1e-4;
      if (all_unit) ++observed[grid.bin_of(light)];
    }
    record(kChiSquare, true, all_unit ? chi_square_deviate(observed, expected) : DBL_MAX, place);
  }

  ModelUnderTest& tested_;
  const ModelEntry& model_;
  size_t samples_;
  std::vector<std::pair<Vec3d, LightGrid>> grids_;
  Nodes normals_ = projected_hemisphere();
  const ParameterSet* set_ = nullptr;
  uint32_t seed_ = 1U << 20U;
};

}  // namespace

std::vector<LawResult> check_laws(ModelUnderTest& tested, const std::vector<ParameterSet>& sets,
                                  size_t samples) {
  LawChecker checker(tested, samples);
  for (const ParameterSet& set : sets) checker.check(set);
  return std::move(checker.results);
}

Vec3d directional_albedo(ModelUnderTest& tested, const ModelArguments& arguments,
                         double view_cosine) {
  const Vec3d view = direction_at_cosine(view_cosine);
  const LightGrid grid = grid_for(tested, arguments, view);
  return grid.integrate(tested.run(arguments, ModelFunction::kEval, Precision::kF64,
                                   grid.directions, Vectors(grid.directions.size(), view)));
}

}  // namespace shadekiln
