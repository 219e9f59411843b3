#include "tests/support/rendering.h"

namespace shadekiln {
namespace {

using Shadows = RenderTest;
TEST_WITH_BOTH_METHODS(Shadows);

const std::string kWithShadowLabel =
    "outputs: {rgb: png, radiance: npy, depth: npy, normal: npy, instance: npy, shadow: npy}\n";

TEST_P(Shadows, AHardOutlineIsWhereGeometryPutsItAtEveryScale) {
  for (const double s : {0.001, 1.0, 10'000.0}) {
    // A square at half the light's height casts one of twice its size.
    const Picture picture =
        render(square_image(96) + kWithShadowLabel +
               fmt::format(R"(
objects: [{{shape: plane, scale: {}, rotate: [0, 25, 0]}}, {{shape: plane, scale: {}, translate: {}}}]
lights: [{{type: point, position: {}, intensity: {}}}]
cameras: [{{position: {}}}])",
                           1e4 * s, 0.25 * s, yaml_of({0, s, 0}), yaml_of({0, 2 * s, 0}), 8 * s * s,
                           yaml_of(Vec3d(0.4, 0.8, 1.5) * s)));
    int dark = 0;
    for (const Vec2i& pixel : picture.pixels()) {
      const Vec3d p = picture.back_project(pixel, picture.depth_of_floor(pixel)) / s;
      const double outside = max(std::abs(p.x), std::abs(p.z)) - 0.5;
      if (picture.instance(pixel) != 1 || std::abs(outside) < 2e-3) continue;
      const double lit = 0.8 / kPi * 8 * 2 / std::pow(distance(p, Vec3d(0, 2, 0)), 3);
      ASSERT_NEAR(picture.radiance(pixel).x, outside > 0 ? lit : 0, 2e-3 * lit) << s;
      ASSERT_EQ(picture.at<float>(Output::kShadow, pixel), outside > 0 ? 0 : 1);
      dark += outside > 0 ? 0 : 1;
    }
    EXPECT_GT(dark, 1000);
  }
}

TEST_P(Shadows, AConvexObjectLooksAsItDoesWithoutThem) {
  // So there is no acne and no faceted terminator, and wrapped light survives.
  for (const double s : {0.001, 1.0, 10'000.0}) {
    const Vec3d center = Vec3d(3, -2, 7) * s;
    const std::vector<Picture> pictures =
        render_all(square_image(64, 1, "shadows: {each: [true, false]}") +
                   fmt::format(R"(
objects: [{{shape: {{each: [sphere, cube, cylinder]}}, scale: {}, rotate: [20, 30, 40], translate: {},
            material: {{model: {{each: [lambert, half_lambert, skin]}}}}}}]
lights: [{{type: directional, from: [1, 0.3, 0.1]}}]
cameras: [{{look_at: {}, distance: {}}}])",
                               s, yaml_of(center), yaml_of(center), 4 * s));
    for (size_t i = 0; i < 9; ++i)
      EXPECT_EQ(share_within(pictures[i], pictures[9 + i], 1), 1) << s << " variant " << i;
  }
}

TEST_P(Shadows, OtherObjectsStillShadeWrappedLight) {
  const std::vector<Picture> pictures = render_all(square_image(15) + R"(
objects: [{shape: sphere, material: {model: half_lambert}}, {shape: cube, scale: 2, translate: [0, {each: [0, 9]}, -5]}]
lights: [{type: directional, from: [0.3, 0, -1]}]
cameras: [{ortho_height: 1}])");
  EXPECT_EQ(pictures[0].mean_radiance(), Vec3d(0));
  EXPECT_GT(pictures[1].radiance({14, 7}).x, 0.01);
}

TEST_P(Shadows, NoLightLeaksIntoAClosedBox) {
  for (const double s : {0.001, 1.0, 10'000.0}) {
    for (const Picture& picture :
         render_all(square_image(48, 4, "bounces: 2") + fmt::format(R"(
objects: [{{shape: cube, scale: {}, rotate: [10, 20, 30]}}]
lights: [{{type: directional, from: [1, 2, 3]}}, {{type: environment}}]
cameras: [{{sphere: 3, distance: {}, fov_y: 120}}])",
                                                                    s, 0.5 * s))) {
      EXPECT_EQ(picture.mean_radiance(), Vec3d(0)) << s;
    }
  }
}

TEST_P(Shadows, ASceneFarFromTheOriginLooksTheSame) {
  const auto at = [&](double x) {
    return render(square_image(48) + fmt::format(R"(
objects: [{{shape: torus, translate: [{0}, 0.5, 0]}}, {{shape: plane, scale: 3, translate: [{0}, 0, 0]}}]
lights: [{{type: point, position: [{0}, 3, 1], intensity: 20}}]
cameras: [{{look_at: [{0}, 0, 0], elevation: 30}}])",
                                                 x));
  };
  EXPECT_GE(share_within(at(0), at(5e7), 1), 0.999);
}

TEST_P(Shadows, ACatcherShowsOnlyItsShadow) {
  // The square hides one of two equal lights from the middle of the floor.
  const Picture picture = render(square_image(9, 4) + R"(
objects: [{shape: plane, scale: 9, shadow_catcher: true}, {shape: plane, scale: 0.5, translate: [5, 5, 0]}]
lights: [{type: directional, from: [1, 1, 0]}, {type: directional, from: [-1, 1, 0]}]
cameras: [{elevation: 90, ortho_height: 3}])");
  EXPECT_EQ(Vec3<uint8_t>(picture.rgb({4, 4})), Vec3<uint8_t>(0));
  EXPECT_NEAR(picture.rgb({4, 4}).w, 127.5, 0.5);
  EXPECT_EQ(picture.rgb({0, 0}), Rgba8(0));
}

TEST_P(Shadows, TheLabelOfASoftLightIsTheShareThatIsHidden) {
  const Picture picture = render(square_image(1, 256) + kWithShadowLabel + R"(
objects: [{shape: plane}, {shape: plane, scale: 5, translate: [5, 2, 0]}]
lights: [{type: directional, from: [0, 1, 0], angular_size: 40}]
cameras: [{position: [0, 1, 0]}])");
  EXPECT_NEAR(picture.at<float>(Output::kShadow, {0, 0}), 0.5, 0.01);
}

}  // namespace
}  // namespace shadekiln
