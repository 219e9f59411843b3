// The parameters and directions on which `verify` tries a model.
#pragma once

#include "host/models/model_runner.h"
#include "host/scene/asset_cache.h"

namespace shadekiln {

struct ParameterSet {
  ModelArguments arguments;  ///< With no table: a slot of 1 asks for the baked one.
  bool as_published;
};

/// The defaults, first; each parameter at each end of its range, beside the default colours and
/// beside white; every parameter at one end; and random draws. A model with a published form has
/// each set twice.
std::vector<ParameterSet> parameter_sets(const ModelEntry& model, int random_draws);

/// As options of `shadekiln eval`.
std::string parameter_options(const ModelEntry& model, const ModelArguments& arguments);

/// Runs one model on one device, baking its tables as needed.
class ModelUnderTest {
 public:
  ModelUnderTest(const ModelEntry& model, Device& device)
      : model_(model), runner_(device), assets_(device, {}) {}

  [[nodiscard]] const ModelEntry& model() const { return model_; }
  [[nodiscard]] Device& device() const { return runner_.device(); }

  /// The arguments with their table, if they ask for one. It stays valid until the next call.
  ModelArguments with_table(ModelArguments arguments);
  Vectors run(const ModelArguments& arguments, ModelFunction function, Precision precision,
              const Vectors& first, const Vectors& second) {
    return runner_.run(model_.kernel, with_table(arguments), function, precision, first, second);
  }

 private:
  const ModelEntry& model_;
  ModelRunner runner_;
  AssetCache assets_;
  std::shared_ptr<const Table> table_;
};

struct DirectionPairs {
  Vectors lights;
  Vectors views;
};

/// Three numbers in [0, 1) for each sample, exact in f32.
Vectors random_triples(size_t count, uint32_t seed);

/// Half of the lights are uniform and half come from the model's sampler, which finds its
/// highlights. A few pairs are the hard ones: l = v, l = -v, the mirror direction, and grazing
/// angles.
DirectionPairs direction_pairs(ModelUnderTest& cpu, const ModelArguments& arguments, size_t count,
                               uint32_t seed);

/// In the xz plane.
inline Vec3d direction_at_cosine(double cosine) {
  return {std::sqrt(1 - cosine * cosine), 0, cosine};
}

}  // namespace shadekiln
