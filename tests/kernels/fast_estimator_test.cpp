#include "tests/support/rendering.h"

namespace shadekiln {
namespace {

constexpr const char* kStudioScene = R"(
objects:
  - {shape: knot, material: {model: pbr, albedo: [0.8, 0.4, 0.2], roughness: 0.4}}
  - {shape: disc, scale: 1.3, translate: [0, -0.9, 0]}
cameras: [{azimuth: 20, elevation: 25}]
outputs: {radiance: npy, rgb: png, depth: npy, normal: npy}
)";

class FastEstimator : public RenderTest {
 protected:
  Picture fast(int side, int samples, const std::string& scene) {
    Picture picture = render(square_image(side, samples, "bounces: 3, estimator: fast") + scene);
    EXPECT_TRUE(reached("DevelopRatios"));
    return picture;
  }

  Picture unbiased(int side, int samples, const std::string& scene) {
    return render(square_image(side, samples, "bounces: 3") + scene);
  }
};
TEST_ON_BOTH_DEVICES(FastEstimator);

TEST_P(FastEstimator, HasAboutTheErrorOfUnbiasedSamplesAndTheSameLabels) {
  const Picture truth = unbiased(48, 1024, kStudioScene + std::string("seed: 5"));
  // The last takes two passes.
  for (const int samples : {8, 64, 100}) {
    const Picture picture = fast(48, samples, kStudioScene);
    const Picture plain = unbiased(48, samples, kStudioScene);
    EXPECT_LT(rms_difference(picture, truth), 1.12 * rms_difference(plain, truth)) << samples;
    EXPECT_TRUE(is_near(picture.mean_radiance(), truth.mean_radiance(), 0, 0.01)) << samples;
    for (const Output label : {Output::kDepth, Output::kNormal})
      EXPECT_TRUE(picture.images.at(label) == plain.images.at(label));
    for (const Vec2i& pixel : picture.pixels()) ASSERT_EQ(picture.rgb(pixel).w, plain.rgb(pixel).w);
  }
}

TEST_P(FastEstimator, KeepsTheLightOfEveryKindOfScene) {
  for (const char* objects : {
           "[{shape: sphere, material: {model: {each: [glass, random_walk, translucent, wrap, "
           "unlit]}}}]",
           "[{shape: cube, scale: 0.3, material: {emission: 4}}, {shape: plane, translate: [0, "
           "-0.5, 0]}]",
           "[{shape: torus, material: {opacity: 0.5}}, {shape: plane, scale: 2, translate: [0, "
           "-0.5, 0], shadow_catcher: true}]",
       }) {
    const auto with = [&](const char* estimator) {
      return render_all(fmt::format(R"(
objects: {}
image: {{width: 16, height: 16, background: {{each: [transparent, environment]}}}}
render: {{samples: 64, bounces: 6, estimator: {}}}
cameras: [{{elevation: 30}}])",
                                    objects, estimator));
    };
    const std::vector<Picture> expected = with("unbiased");
    const std::vector<Picture> found = with("fast");
    for (size_t i = 0; i < found.size(); ++i)
      EXPECT_TRUE(is_near(found[i].mean_radiance(), expected[i].mean_radiance(), 0, 0.04))
          << objects << i;
  }
}

TEST_P(FastEstimator, ShowsLightsInGlassAsTheyAre) {
  const std::string scene =
      "objects: [{shape: sphere, material: {model: glass}}]\ncameras: [{elevation: 30}]\n";
  const Picture truth = unbiased(32, 1024, scene + "seed: 5");
  EXPECT_LT(rms_difference(fast(32, 64, scene), truth),
            1.05 * rms_difference(unbiased(32, 64, scene), truth));
}

TEST_P(FastEstimator, KeepsWhatFewSamplesFindAndWhatMirrorsShow) {
  for (
      const char* scene :
      {// A room that has all of its light from a patch of its ceiling
       R"(objects: [{shape: cube, scale: 2}]
lights: [{type: spot, position: [1, 1, 1], look_at: [1, 2, 1], angle: 25, intensity: 30}]
cameras: [{position: [0, 0, 1.5], look_at: [0, -1, -2]}])",
       // A ball in glass
       R"(objects: [{shape: sphere, material: {model: glass}}, {shape: sphere, scale: 0.5}]
cameras: [{elevation: 30}])",
       // A mirror
       R"(objects: [{shape: knot, scale: 0.5, translate: [0, 0.6, -1.5]}, {shape: plane, scale: 4, material: {model: pbr, metallic: 1, roughness: 0.02}}]
cameras: [{elevation: 20, fov_y: 20}])",
       // An edge between colours of one brightness
       R"(objects: [{shape: cube, scale: 3, translate: [0, 0, -4], material: {model: unlit, albedo: [1, 0, 0]}}, {shape: knot, material: {model: unlit, albedo: [0, 0, 1]}}]
cameras: [{azimuth: 0}])"}) {
    const Picture truth = unbiased(32, 1024, scene + std::string("\nseed: 5"));
    const Picture picture = fast(32, 64, scene);
    EXPECT_TRUE(is_near(picture.mean_radiance(), truth.mean_radiance(), 1e-3, 0.05)) << scene;
    EXPECT_LT(rms_difference(picture, truth), 1.12 * rms_difference(unbiased(32, 64, scene), truth))
        << scene;
  }
}

TEST_P(FastEstimator, NeitherTheBatchNorTheOrderOfLanesChangesAByte) {
  const std::string job = R"(
image: {width: 40, height: 24}
render: {samples: 70, bounces: 2, estimator: fast}
objects: [{shape: {each: [knot, cube]}, material: {model: pbr, opacity: 0.8, emission: 0.1}}]
cameras: [{hemisphere: 2}])";
  const std::vector<Picture> pictures = render_all(job);
  EXPECT_TRUE(reached("DevelopRatios"));
  expect_same_bytes(render_all(job, {.batch = 1}), pictures);
  if (!device().is_gpu()) expect_same_bytes(render_on(*open_cpu(37), job), pictures);
}

TEST_P(FastEstimator, FollowsTheBrightnessOfTheLights) {
  const auto under = [&](double power) {
    return fast(24, 32,
                kStudioScene + fmt::format("lights: [{{type: directional, from: [1, 2, 1], "
                                           "angular_size: 30, irradiance: {}}}]",
                                           power))
               .mean_radiance() /
           power;
  };
  for (const double power : {0x1p-12, 0x1p12})
    EXPECT_TRUE(is_near(under(power), under(1), 0, 1e-4)) << power;
}

TEST_P(FastEstimator, LeavesNoFireflies) {
  // A small sun finds the floor by way of a polished ball.
  const std::string scene = R"(
objects:
  - {shape: sphere, scale: 0.5, translate: [0, 0.5, -1.6], material: {model: pbr, metallic: 1, roughness: 0.08}}
  - {shape: plane, scale: 4}
lights: [{type: directional, from: [0, 1, 1], angular_size: 2}]
cameras: [{position: [0, 3, 0], look_at: [0, 0, -0.001], ortho_height: 2}])";
  const auto peak_over_mean = [](const Picture& picture) {
    double peak = 0;
    for (const Vec2i& pixel : picture.pixels()) peak = max(peak, picture.radiance(pixel).x);
    return peak / picture.mean_radiance().x;
  };
  EXPECT_GT(peak_over_mean(unbiased(64, 64, scene)), 2);
  EXPECT_LT(peak_over_mean(fast(64, 64, scene)), 1.3);
}

TEST_P(FastEstimator, LeavesAJobWithoutNoiseAsItIs) {
  const auto with = [&](const char* estimator) {
    return render_all(square_image(32, 16, estimator) + kStudioScene +
                      "lights: [{type: point, position: [1, 3, 2], intensity: 20}]");
  };
  expect_same_bytes(with("estimator: unbiased"), with("estimator: fast"));
}

}  // namespace
}  // namespace shadekiln
