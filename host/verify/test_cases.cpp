#include "host/verify/test_cases.h"

#include "kernels/math/random.h"

namespace shadekiln {
namespace {

bool is_continuous(const Parameter& parameter) {
  return parameter.kind <= ParameterKind::kDirection;
}

/// `value_of(parameter, slot)` replaces each continuous parameter.
template <class ValueOf>
ModelArguments with_each(const ModelEntry& model, const ValueOf& value_of) {
  ModelArguments arguments = model.default_arguments();
  for (size_t slot = 0; slot < model.parameters.size(); ++slot) {
    if (is_continuous(model.parameters[slot]))
      arguments.slots[slot] = value_of(model.parameters[slot], slot);
  }
  return arguments;
}

ModelArguments random_arguments(const ModelEntry& model, uint32_t seed) {
  const Vectors draws = random_triples(kMaxParameters, seed);
  return with_each(model, [&](const Parameter& parameter, size_t slot) {
    if (parameter.kind == ParameterKind::kDirection) return draws[slot] * 2.0 - 1.0;
    if (parameter.kind == ParameterKind::kColor) return draws[slot];
    // A range that spans decades is drawn evenly in its logarithm.
    const double span = parameter.high - parameter.low;
    return Vec3d(parameter.low +
                 (span > 100 ? std::pow(span + 1, draws[slot].x) - 1 : span * draws[slot].x));
  });
}

std::vector<ModelArguments> corrected_sets(const ModelEntry& model, int random_draws) {
  const ModelArguments defaults = model.default_arguments();
  const ModelArguments white = with_each(model, [&](const Parameter& parameter, size_t slot) {
    return parameter.kind == ParameterKind::kColor ? Vec3d(1) : defaults.slots[slot];
  });
  std::vector<ModelArguments> sets{defaults, white};
  for (size_t slot = 0; slot < model.parameters.size(); ++slot) {
    const Parameter& parameter = model.parameters[slot];
    for (const ModelArguments& base : {defaults, white}) {
      for (const double end : {parameter.low, parameter.high}) {
        if (!is_continuous(parameter) && parameter.kind != ParameterKind::kTable) continue;
        if (base.slots[slot] != Vec3d(end)) sets.emplace_back(base).slots[slot] = Vec3d(end);
      }
    }
  }
  sets.push_back(with_each(
      model, [](const Parameter& parameter, size_t /*slot*/) { return Vec3d(parameter.low); }));
  sets.push_back(with_each(
      model, [](const Parameter& parameter, size_t /*slot*/) { return Vec3d(parameter.high); }));
  for (int draw = 0; draw < random_draws; ++draw) sets.push_back(random_arguments(model, draw));
  return sets;
}

}  // namespace

std::vector<ParameterSet> parameter_sets(const ModelEntry& model, int random_draws) {
  std::vector<ParameterSet> sets;
  for (const ModelArguments& arguments : corrected_sets(model, random_draws))
    sets.push_back({arguments, false});
  if (const std::optional<int> flag = model.find_slot("as_published")) {
    for (size_t i = 0, count = sets.size(); i < count; ++i) {
      sets.push_back({sets[i].arguments, true});
      sets.back().arguments.slots[*flag] = Vec3d(1);
    }
  }
  return sets;
}

std::string parameter_options(const ModelEntry& model, const ModelArguments& arguments) {
  std::string options;
  for (size_t slot = 0; slot < model.parameters.size(); ++slot) {
    const Parameter& parameter = model.parameters[slot];
    const Vec3d v = arguments.slots[slot];
    if (is_continuous(parameter)) {
      const bool one_number = parameter.kind != ParameterKind::kDirection && v == Vec3d(v.x);
      options += one_number
                     ? fmt::format(" --param {}={}", parameter.name, v.x)
                     : fmt::format(" --param '{}=[{},{},{}]'", parameter.name, v.x, v.y, v.z);
    } else if (v.x > 0) {
      options += fmt::format(" --param {}={}", parameter.name,
                             parameter.kind == ParameterKind::kTable ? "baked" : "true");
    }
  }
  return options;
}

ModelArguments ModelUnderTest::with_table(ModelArguments arguments) {
  for (size_t slot = 0; slot < model_.parameters.size(); ++slot) {
    if (model_.parameters[slot].kind != ParameterKind::kTable || arguments.slots[slot].x == 0)
      continue;
    table_ = assets_.baked_table(model_, arguments);
    arguments.table = *table_;
  }
  return arguments;
}

Vectors random_triples(size_t count, uint32_t seed) {
  Vectors triples(count);
  for (uint32_t i = 0; i < 3 * count; ++i)
    triples[i / 3][static_cast<int>(i % 3)] = to_unit_interval(hash(hash(seed, 0), i));
  return triples;
}

DirectionPairs direction_pairs(ModelUnderTest& cpu, const ModelArguments& arguments, size_t count,
                               uint32_t seed) {
  const Vectors for_views = random_triples(count, 2 * seed);
  const Vectors for_lights = random_triples(count, 2 * seed + 1);
  DirectionPairs pairs;
  for (const Vec3d& u : for_views) {
    // Viewers are seldom below the horizon.
    pairs.views.push_back(u.z < 0.1 ? sample_uniform_sphere(Vec2d(u))
                                    : sample_uniform_hemisphere(Vec2d(u)));
  }
  pairs.lights =
      cpu.run(arguments, ModelFunction::kSample, Precision::kF64, for_lights, pairs.views);
  for (size_t i = 0; i < count; i += 2)
    pairs.lights[i] = sample_uniform_sphere(Vec2d(for_lights[i]));
  for (const double cosine : {1.0, 0.7, 0.1, 0.01, 0.001, 0.0}) {
    const Vec3d v = direction_at_cosine(cosine);
    pairs.lights.insert(pairs.lights.end(), {v, -v, {-v.x, 0, v.z}, {0, 0, 1}});
    pairs.views.insert(pairs.views.end(), 4, v);
  }
  return pairs;
}

}  // namespace shadekiln
