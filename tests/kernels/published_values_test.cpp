// Values and limits from other renderers, from the models' papers, and from closed forms.
#include "host/tools/model_setup.h"
#include "host/verify/laws.h"
#include "kernels/models/terms/fresnel.h"
#include "tests/support/rendering.h"

namespace shadekiln {
namespace {

class PublishedValues : public DeviceTest {
 protected:
  ModelSetup set_up(std::string_view model, const std::vector<std::string>& parameters) {
    AssetCache assets(device(), {});
    return set_up_model(model, parameters, assets);
  }

  double albedo(std::string_view model, const std::vector<std::string>& parameters, double cosine) {
    ModelUnderTest tested(find_model(model), device());
    return directional_albedo(tested, set_up(model, parameters).arguments, cosine).x;
  }

  double call(ModelFunction function, std::string_view model,
              const std::vector<std::string>& parameters, const Vec3d& a, const Vec3d& b) {
    return ModelUnderTest(find_model(model), device())
        .run(set_up(model, parameters).arguments, function, Precision::kF64, {a}, {b})[0]
        .x;
  }

  double eval(std::string_view model, const std::vector<std::string>& parameters, const Vec3d& l,
              const Vec3d& v) {
    return call(ModelFunction::kEval, model, parameters, l, v);
  }

  static std::string roughness(double value) { return fmt::format("roughness={}", value); }

  const Vec3d up_{0, 0, 1};
};
TEST_ON_BOTH_DEVICES(PublishedValues);

TEST_P(PublishedValues, GgxAlbedoIsThatOfCycles) {
  const std::map<int, std::array<double, 4>> table{{8, {0.959173, 0.834154, 0.727744, 0.591195}},
                                                   {16, {0.987348, 0.847421, 0.639428, 0.443841}},
                                                   {31, {0.995072, 0.903873, 0.592102, 0.306853}}};
  for (const auto& [cosine, row] : table) {
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string r = roughness(std::array{8, 16, 24, 31}[i] / 31.0);
      EXPECT_NEAR(albedo("ggx", {r}, cosine / 31.0), row[i], 2e-5) << cosine << " " << r;
      EXPECT_NEAR(albedo("ggx_aniso", {r, "anisotropy=0"}, cosine / 31.0), row[i], 2e-5);
    }
  }
}

TEST_P(PublishedValues, BeckmannAndFresnelAreThoseOfMitsuba) {
  const Vec3d h(std::sin(0.1), 0, std::cos(0.1));
  EXPECT_NEAR(call(ModelFunction::kDistribution, "beckmann", {roughness(std::sqrt(0.1))}, h, h),
              11.86709118, 5e-6);
  EXPECT_NEAR(fresnel_dielectric(0.04, std::sqrt(0.5)), 0.05023991, 1e-8);
  // In the mirror direction no groove is masked, and eval is D F / (4 μ).
  const Vec3d v = unit(Vec3d(1, 0, 1));
  EXPECT_NEAR(eval("beckmann", {"specular=0.04", "roughness=1"}, {-v.x, 0, v.z}, v) * 4 * v.z * kPi,
              0.05023991, 1e-8);
}

TEST_P(PublishedValues, WardsAlbedoIsBounded) {
  const std::vector<std::string> mirror_like{"albedo=0", "specular=1", "anisotropy=0",
                                             roughness(std::sqrt(0.1))};
  EXPECT_NEAR(albedo("ward", mirror_like, 1), 0.9900, 5e-5);
  EXPECT_NEAR(albedo("ward", mirror_like, 0.1), 0.8188, 5e-5);
}

TEST_P(PublishedValues, WhiteEonReturnsAllLight) {
  for (const double r : {0.0, 0.5, 1.0}) {
    for (const double cosine : {0.1, 0.5, 1.0})
      EXPECT_NEAR(albedo("eon", {"albedo=1", roughness(r)}, cosine), 1, 1e-4);
  }
}

TEST_P(PublishedValues, SomeModelsGainEnergy) {
  EXPECT_NEAR(albedo("pbr", {"albedo=1"}, 0.1), 1.110, 5e-4);
  EXPECT_NEAR(albedo("half_lambert", {"albedo=1"}, 1), 4.0 / 3, 1e-6);
  EXPECT_NEAR(albedo("blinn_phong", {"shininess=8", "specular=1"}, 1), 0.8 + 0.8 * 31 / 32, 1e-6);
  EXPECT_NEAR(albedo("ggx_ndf", {}, 1), 1.20, 5e-3);
}

TEST_P(PublishedValues, AshikhminShirleyHasItsLimits) {
  // Head on, a sharp highlight reflects C, and the base's albedo is 28/23 (31/32)
  // (23/28).
  EXPECT_NEAR(albedo("ashikhmin_shirley", {"albedo=0", "specular=0.3", "shininess=10000"}, 1), 0.3,
              2e-4);
  EXPECT_NEAR(albedo("ashikhmin_shirley", {"albedo=1", "specular=0", "shininess=10000"}, 1),
              31.0 / 32, 1e-6);
}

TEST_P(PublishedValues, BurleyIsLambertHeadOnAndSpansAHalfToTwoAndAHalfAtTheOutline) {
  const Vec3d grazing(1, 0, 1e-9);
  EXPECT_NEAR(eval("burley", {"albedo=1"}, up_, up_) * kPi, 1, 1e-12);
  EXPECT_NEAR(eval("burley", {"albedo=1", "roughness=0"}, grazing, grazing) * kPi / grazing.z,
              0.5 * 0.5, 1e-6);
  EXPECT_NEAR(eval("burley", {"albedo=1", "roughness=1"}, grazing, grazing) * kPi / grazing.z,
              2.5 * 2.5, 1e-6);
}

TEST_P(PublishedValues, SheensFittedMaskingIsNearTheIntegralThatItFits) {
  // Smith's 1 + Λ(μ) is the microsurface's projected area over μ. With l = v, eval gives D / (4 μ
  // (1 + 2 Λ)).
  for (const double mu : {0.3, 0.5, 0.7}) {
    const double alpha = 0.49;
    const Vec3d v = direction_at_cosine(mu);
    const auto d = [&](const Vec3d& h) {
      return (2 + 1 / alpha) * std::pow(1 - h.z * h.z, 0.5 / alpha) / (2 * kPi);
    };
    double area = 0;
    for (int i = 0; i < 200 * 200; ++i) {
      const Vec3d h = sample_uniform_hemisphere((Vec2d(i / 200, i % 200) + 0.5) / 200.0);
      area += d(h) * positive(dot(h, v)) * 2 * kPi / (200 * 200);
    }
    const double lambda =
        (d(v) / (4 * mu * eval("sheen", {"specular=1", "roughness=0.7"}, v, v)) - 1) / 2;
    EXPECT_NEAR(1 + lambda, area / mu, 0.05 * area / mu) << mu;
  }
}

}  // namespace
}  // namespace shadekiln
