#include "host/models/model_runner.h"
#include "tests/support/reference_values.h"
#include "tests/support/rendering.h"

namespace shadekiln {
namespace {

using Shading = RenderTest;
TEST_ON_BOTH_DEVICES(Shading);

/// The plane's tangent is +x and its normal +y.
Vec3d plane_to_world(const Vec3d& local) { return {local.x, local.z, -local.y}; }
Vec3d world_to_plane(const Vec3d& world) { return {world.x, -world.z, world.y}; }

TEST_P(Shading, ALitPlaneGivesTheReferenceValuesOfEveryModel) {
  for (const ReferenceCase& test : reference_cases()) {
    if (find_model(test.model).info.emits_albedo) continue;
    if (find_model(test.model).info.subsurface != Subsurface::kNone) continue;
    Json material = test.parameters;
    material["model"] = test.model;
    std::string lights;
    std::string views;
    Vectors expected;
    for (size_t i = 0; i < test.values.size(); ++i) {
      if (test.views[i].z < 0.02) continue;
      lights += yaml_of(plane_to_world(test.lights[i])) + ",";
      views += yaml_of(plane_to_world(test.views[i]) * 3.0) + ",";
      expected.push_back(test.values[i] * Vec3d(1, 2, 3));
    }
    if (expected.empty()) continue;
    const std::vector<Picture> pictures = render_all(
        square_image(2, 1, "shadows: false") +
        fmt::format("objects: [{{shape: plane, material: {}}}]\n"
                    "lights: [{{type: directional, irradiance: [1, 2, 3], from: {{each: [{}], "
                    "axis: row}}}}]\n"
                    "cameras: [{{ortho_height: 0.01, position: {{each: [{}], axis: row}}}}]",
                    to_text(material), lights, views));
    ASSERT_EQ(pictures.size(), expected.size());
    for (size_t i = 0; i < expected.size(); ++i) {
      EXPECT_TRUE(is_near(pictures[i].radiance({1, 0}), expected[i], 1e-6, 1e-3))
          << material << " row " << i;
    }
  }
}

TEST_P(Shading, EveryPixelOfAPlaneUnderAPointLightIsTheClosedForm) {
  const std::vector<Picture> pictures = render_all(square_image(24) + R"(
objects: [{shape: plane, scale: 20, material: {model: {each: all}}}]
lights: [{type: point, position: [0.5, 2, -1.5], intensity: [10, 20, 30]}]
cameras: [{position: [0.3, 2, 2], fov_y: 50}])");
  const std::unique_ptr<Device> cpu = open_cpu();
  for (const ModelEntry& model : all_models()) {
    if (model.info.subsurface != Subsurface::kNone) continue;  // A plane has no inside.
    const Picture& picture = pictures.at(model.index);
    for (const Vec2i& pixel : picture.pixels()) {
      const double depth = picture.depth_of_floor(pixel);
      const Vec3d point = picture.back_project(pixel, depth);
      const Vec3d to_light = Vec3d(0.5, 2, -1.5) - point;
      const Vec3d value =
          ModelRunner(*cpu).run(model.kernel, model.default_arguments(), ModelFunction::kEval,
                                Precision::kF64, Vectors{world_to_plane(unit(to_light))},
                                Vectors{world_to_plane(unit(picture.camera.position - point))})[0];
      const Vec3d expected =
          value * Vec3d(10, 20, 30) / dot(to_light, to_light) + (model.info.emits_albedo ? 0.8 : 0);
      ASSERT_TRUE(is_near(picture.radiance(pixel), expected, 1e-6, 1e-4)) << model.info.name;
      ASSERT_NEAR(picture.depth(pixel), depth, 1e-6 * depth);
      ASSERT_TRUE(is_near(picture.normal(pixel), {0, 1, 0}, 1e-6));
      const double linear = min(expected.y, 1.0);
      const double encoded =
          linear <= 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055;
      ASSERT_NEAR(picture.rgb(pixel).y, 255 * encoded, 0.51);
      ASSERT_EQ(picture.rgb(pixel).w, 255);
    }
  }
}

TEST_P(Shading, NormalsSurviveUnevenAndMirroredScales) {
  const Picture picture = render(square_image(48) + R"(
objects: [{shape: sphere, scale: [-1, 0.5, 0.25]}]
cameras: [{position: [1, 1, 3]}])");
  ASSERT_GT(picture.instance_counts()[1], 500);
  for (const Vec2i& pixel : picture.pixels()) {
    if (picture.instance(pixel) == 0) continue;
    const Vec3d point = picture.back_project(pixel, picture.depth(pixel));
    ASSERT_TRUE(is_near(picture.normal(pixel), unit(point / Vec3d(1, 0.25, 0.0625)), 5e-3));
  }
}

TEST_P(Shading, TheBackOfASurfaceIsLitLikeItsFront) {
  const Picture picture = render(square_image(4) + R"(
objects: [{shape: plane, material: {albedo: 0.5, emission: [0, 0, 2]}}]
lights: [{type: directional, from: [0, -1, 0]}]
cameras: [{position: [0, -2, 0]}])");
  EXPECT_TRUE(is_near(picture.normal({2, 2}), {0, -1, 0}, 1e-6));
  EXPECT_TRUE(is_near(picture.radiance({2, 2}), {0.5, 0.5, 2.5}, 1e-6));
}

TEST_P(Shading, ALightInCameraSpaceMovesWithTheCamera) {
  for (const Picture& picture : render_all(square_image(33) + R"(
objects: [{shape: sphere, material: {albedo: 1}}]
lights: [{type: directional, space: camera, from: [0.6, 0.48, 0.64]}]
cameras: [{sphere: 5, ortho_height: 2}])")) {
    const Vec3d n(5 / 16.5, 8 / 16.5, std::sqrt(1 - 89 / square(16.5)));
    EXPECT_NEAR(picture.radiance({21, 8}).x, dot(n, Vec3d(0.6, 0.48, 0.64)), 1e-3);
  }
}

TEST_P(Shading, ADirectionInWorldSpaceOrFromAMapEqualsItsTangentSpaceValue) {
  write_png("direction.png", 1, {204, 51, 153, 255});
  const std::vector<Picture> pictures = render_all(square_image(16) + R"(
objects:
  - shape: plane
    material: {each: [{model: aniso_sine, direction: [0.6, -0.6, 0.2]},
                      {model: aniso_sine, direction: [0.6, 0.2, 0.6], direction_space: world},
                      {model: aniso_sine, direction: direction.png},
                      {model: aniso_sine}]}
lights: [{type: point, position: [0, 1, 0], intensity: 3}]
cameras: [{position: [0, 2, 0.5]}])");
  for (const Vec2i& pixel : pictures[0].pixels()) {
    ASSERT_TRUE(is_near(pictures[1].radiance(pixel), pictures[0].radiance(pixel), 1e-5));
    ASSERT_TRUE(is_near(pictures[2].radiance(pixel), pictures[0].radiance(pixel), 1e-5));
  }
  EXPECT_LT(share_within(pictures[0], pictures[3], 1), 0.9);
}

TEST_P(Shading, WithoutUvsTheTangentCirclesTheYAxis) {
  write("wall.obj", "v -1 -1 1\nv 1 -1 1\nv 1 1 1\nv -1 1 1\nf 1 2 3 4\n");
  const std::vector<Picture> pictures = render_all(square_image(8) + R"(
objects:
  - mesh: wall.obj
    material: {model: aniso_sine, gloss: 0.02, direction: {each: [[0.5, 0.3, 0], [0.5, 0.3, 0], [-0.5, 0.3, 0]], axis: a},
               direction_space: {each: [tangent, world, world], axis: a}}
lights: [{type: directional, from: [1, 0.3, 1]}]
cameras: [{position: [0, 0, 3]}])");
  EXPECT_EQ(share_within(pictures[0], pictures[1], 0), 1);
  EXPECT_EQ(share_within(pictures[0], pictures[2], 0), 0);
}

TEST_P(Shading, AMeshKeepsItsMaterialsUnlessTheJobOverridesThem) {
  write("two.mtl", "newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 0.5\nKe 0 2 0\n");
  write("two.obj",
        "mtllib two.mtl\nv -1 -1 0\nv 0 -1 0\nv 1 -1 0\nv -1 1 0\nv 0 1 0\nv 1 1 0\n"
        "usemtl red\nf 1 2 5 4\nusemtl blue\nf 2 3 6 5\n");
  const std::vector<Picture> pictures = render_all(square_image(2) + R"(
objects: [{mesh: two.obj, material: {each: [{model: lambert}, {model: lambert, albedo: 0.25}]}}]
lights: [{type: directional, from: [0, 0, 1]}]
cameras: [{ortho_height: 2}])");
  EXPECT_TRUE(is_near(pictures[0].radiance({0, 0}), {1, 0, 0}, 1e-6));
  EXPECT_TRUE(is_near(pictures[0].radiance({1, 0}), {0, 2, 0.5}, 1e-6));
  EXPECT_TRUE(is_near(pictures[1].radiance({0, 0}), Vec3d(0.25), 1e-6));
}

TEST_P(Shading, VertexColoursAreSrgbAlbedo) {
  write("colored.obj", "v -9 -9 0 1 0.5 0\nv 9 -9 0 1 0.5 0\nv 0 9 0 1 0.5 0\nf 1 2 3\n");
  const Picture picture = render(square_image(1) + R"(
objects: [{mesh: colored.obj, material: {model: lambert}}]
lights: [{type: directional, from: [0, 0, 1]}]
cameras: [{distance: 1}])");
  EXPECT_TRUE(is_near(picture.radiance({0, 0}), {1, 0.21404, 0}, 1e-5));
}

}  // namespace
}  // namespace shadekiln
