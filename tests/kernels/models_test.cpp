#include <set>

#include "host/models/model_runner.h"
#include "host/tools/model_setup.h"
#include "host/verify/test_cases.h"
#include "kernels/math/random.h"
#include "tests/support/reference_values.h"
#include "tests/support/rendering.h"

namespace shadekiln {
namespace {

class Models : public DeviceTest {
 protected:
  Vectors eval(std::string_view model, const std::vector<std::string>& parameters,
               Precision precision, const Vectors& lights, const Vectors& views) {
    AssetCache assets(device(), {});
    const ModelSetup setup = set_up_model(model, parameters, assets);
    return ModelRunner(device()).run(setup.model->kernel, setup.arguments, ModelFunction::kEval,
                                     precision, lights, views);
  }

  void expect_reference_values(Precision precision, double absolute, double relative) {
    for (const ReferenceCase& test : reference_cases()) {
      if (test.computed_in_f32 && precision == Precision::kF64) continue;
      const Vectors values =
          eval(test.model, test.assignments(), precision, test.lights, test.views);
      for (size_t i = 0; i < values.size(); ++i) {
        EXPECT_TRUE(is_near(values[i], test.values[i], absolute, relative))
            << test.model << test.parameters << " row " << i;
      }
    }
  }
};
TEST_ON_BOTH_DEVICES(Models);

TEST_P(Models, MatchTheReferenceInF64) { expect_reference_values(Precision::kF64, 1e-14, 1e-10); }

// Rounding the directions to f32 alone moves the sharpest highlights by 1e-4.
TEST_P(Models, MatchTheReferenceInF32) { expect_reference_values(Precision::kF32, 1e-7, 2e-4); }

TEST(ModelList, EveryModelHasReferenceValues) {
  std::set<std::string> covered;
  for (const ReferenceCase& test : reference_cases()) covered.insert(test.model);
  EXPECT_THAT(covered, testing::UnorderedElementsAreArray(model_names()));
}

TEST_P(Models, ThatClaimToBeDarkFromBehindAre) {
  for (const ModelEntry& model : all_models()) {
    if (!model.info.dark_from_behind) continue;
    ModelUnderTest tested(model, device());
    for (const ParameterSet& set : parameter_sets(model, 4)) {
      DirectionPairs pairs = direction_pairs(tested, set.arguments, 200, 1);
      for (Vec3d& light : pairs.lights) light.z = -max(std::abs(light.z), 1e-6);
      for (const Precision precision : kPrecisions) {
        ASSERT_THAT(
            tested.run(set.arguments, ModelFunction::kEval, precision, pairs.lights, pairs.views),
            testing::Each(Vec3d(0)))
            << model.info.name << parameter_options(model, set.arguments);
      }
    }
  }
}

TEST_P(Models, AreFiniteAndNonNegativeAtEveryExtreme) {
  Vectors directions;
  for (const double z : {1.0, 0.6, 1e-3, 1e-7, 1e-20, 1e-39, 1e-300, 0.0}) {
    const double r = std::sqrt(1 - z * z);
    for (const double sign : {1.0, -1.0})
      directions.insert(directions.end(), {{r, 0, sign * z}, {-r, 0, sign * z}, {0, r, sign * z}});
  }
  Vectors lights;
  Vectors views;
  for (const Vec3d& l : directions) {
    lights.insert(lights.end(), directions.size(), l);
    views.insert(views.end(), directions.begin(), directions.end());
  }
  ModelRunner runner(device());
  for (const ModelEntry& model : all_models()) {
    for (uint32_t corner = 0; corner < (1U << model.parameters.size()); ++corner) {
      ModelArguments arguments{};
      for (size_t i = 0; i < model.parameters.size(); ++i) {
        arguments.slots[i] =
            Vec3d(((corner >> i) & 1U) != 0 ? model.parameters[i].high : model.parameters[i].low);
      }
      for (const Precision precision : kPrecisions) {
        const Vectors values =
            runner.run(model.kernel, arguments, ModelFunction::kEval, precision, lights, views);
        const auto bad = std::ranges::find_if(values, [](const Vec3d& v) {
          return any(isnan(v)) || any(isinf(v)) || max_component(-v) > 0;
        });
        ASSERT_TRUE(bad == values.end())
            << model.info.name << " " << name_of(precision) << " corner " << corner << " gives "
            << yaml_of(*bad) << " for " << yaml_of(lights[bad - values.begin()])
            << yaml_of(views[bad - values.begin()]);
      }
    }
  }
}

TEST_P(Models, BeckmannHasNoFacetsOnTheHorizon) {
  const Vectors grazing{{1, 0, 1e-39}};
  EXPECT_EQ(eval("beckmann", {}, Precision::kF32, grazing, grazing)[0], Vec3d(0));
}

TEST_P(Models, ZeroToThePowerZeroIsOne) {
  // The mirror direction points away from the viewer, so r·v is clamped to 0.
  const Vectors l{unit(Vec3d(1, 0, 0.1))};
  EXPECT_TRUE(is_near(eval("phong", {"albedo=0", "shininess=0"}, Precision::kF64, l, l)[0],
                      Vec3d(0.5 / kPi), 1e-15));
  const Vectors below{{0, 0, -1}};
  EXPECT_TRUE(is_near(eval("minnaert", {"roughness=0"}, Precision::kF64, l, below)[0],
                      Vec3d(0.8 * l[0].z / kPi), 1e-15));
}

TEST_P(Models, PublishedBandsOvershoot) {
  const Vectors up{{0, 0, 1}};
  const auto top_band = [&](const std::string& form) {
    return eval("banded", {"albedo=1", "step=170", "as_published=" + form}, Precision::kF32, up,
                up)[0]
               .x *
           kPi;
  };
  EXPECT_NEAR(top_band("true"), 340.0 / 256, 1e-6);
  EXPECT_NEAR(top_band("false"), 1, 1e-6);
}

TEST_P(Models, BakedSkinFollowsTheFormula) {
  Vectors lights{{0, 0, 1}};
  Vectors views{{0, 0, 1}};
  for (uint32_t i = 0; i < 2000; ++i) {
    const auto u = [&](uint32_t k) {
      return Vec2d(to_unit_interval(hash(i, k)), to_unit_interval(hash(i, k + 1)));
    };
    const Vec3d l = sample_uniform_sphere(u(0));
    // No table holds the highlight's step at W = 0.
    if (std::abs(l.z + 0.2) < 0.005) continue;
    lights.push_back(l);
    views.push_back(sample_cosine(u(2)));
  }
  const Vectors formula = eval("skin", {}, Precision::kF32, lights, views);
  const Vectors table = eval("skin", {"lut=baked"}, Precision::kF32, lights, views);
  EXPECT_NE(formula, table);
  for (size_t i = 0; i < formula.size(); ++i) ASSERT_TRUE(is_near(table[i], formula[i], 5e-4));
}

TEST_P(Models, SkinReadsAnArtistsTable) {
  // Red grows with the light's cosine, and alpha with n·h.
  const fs::path lut =
      write_png("lut.png", 2, {0, 51, 0, 255, 255, 51, 0, 255, 0, 51, 0, 0, 255, 51, 0, 0});
  const Vec3d l = unit(Vec3d(1, 0, 0.25));
  const Vec3d v = unit(Vec3d(1, 0, 0.1));
  const Vec3d value = eval("skin", {"lut=" + lut.string(), "albedo=1", "specular=[0,0,1]"},
                           Precision::kF64, {l}, {v})[0];
  EXPECT_TRUE(is_near(value * kPi, {0.5 + l.z, 0.2, 0.5 + unit(l + v).z}, 1e-6));
}

}  // namespace
}  // namespace shadekiln
