#include "kernels/math/random.h"
#include "tests/support/rendering.h"

namespace shadekiln {
namespace {

class Visibility : public RenderTest {
 protected:
  /// A square from -1 to 1 in x and y, of 2 × cells² triangles, with its inner vertices moved at
  /// random.
  void write_grid(int cells, double jitter) {
    std::string ply = fmt::format(
        "ply\nformat binary_little_endian 1.0\nelement vertex {}\nproperty float x\nproperty float "
        "y\nproperty float z\n"
        "element face {}\nproperty list int int vertex_indices\nend_header\n",
        square(cells + 1), square(cells));
    const auto append = [&](const auto& value) {
      ply.append(reinterpret_cast<const char*>(&value), sizeof(value));
    };
    for (int i = 0; i < square(cells + 1); ++i) {
      const auto coordinate = [&](int cell, uint32_t axis) {
        const double shift =
            cell % cells == 0 ? 0 : jitter * (to_unit_interval(hash(i, axis)) - 0.5);
        return 2 * (cell + shift) / cells - 1;
      };
      append(Vec3f(coordinate(i % (cells + 1), 0), coordinate(i / (cells + 1), 1), 0));
    }
    for (int cell = 0; cell < square(cells); ++cell) {
      const int first = cell + cell / cells;
      append(std::array{4, first, first + 1, first + cells + 2, first + cells + 1});
    }
    write("grid.ply", ply);
  }
};
TEST_WITH_BOTH_METHODS(Visibility);

class Rasteriser : public Visibility {};
TEST_ON_BOTH_DEVICES(Rasteriser);

TEST_P(Visibility, HalfAMillionTrianglesOnSixteenPixelsLeaveNoHole) {
  write_grid(500, 0.4);
  const Picture picture =
      render(square_image(8, 16) + "objects: [{mesh: grid.ply}]\ncameras: [{ortho_height: 4}]");
  for (const Vec2i& pixel : picture.pixels()) {
    const bool inside = min(pixel.x, pixel.y) >= 2 && max(pixel.x, pixel.y) < 6;
    ASSERT_EQ(picture.rgb(pixel).w, inside ? 255 : 0);
    ASSERT_NEAR(picture.depth(pixel), inside ? 3 : 0, 1e-6);
  }
}

TEST_P(Visibility, NoSampleSlipsBetweenTrianglesOfAnySize) {
  // From inside these, triangles are behind the camera, far beyond the image, large, medium and
  // tiny.
  for (const Picture& picture : render_all(square_image(96, 4) + R"(
lights: []
objects: [{shape: {each: [sphere, cube, cone, cylinder]}, scale: [1, 30, 0.5], rotate: [20, 30, 40]}]
cameras: [{sphere: 5, distance: 0.2, fov_y: {each: [1, 40, 170]}}]
outputs: {rgb: png})")) {
    for (const Vec2i& pixel : picture.pixels()) ASSERT_EQ(picture.rgb(pixel).w, 255);
  }
}

TEST_P(Rasteriser, EdgesThroughSamplesFollowTheTopLeftRule) {
  // Every vertex lies on a pixel centre. The sizes take each of the three ways to draw a triangle.
  write_grid(2, 0);
  for (const int cell : {2, 20, 140}) {
    const int side = 2 * cell + 3;
    const Picture picture = render(
        square_image(side) +
        fmt::format("objects: [{{mesh: grid.ply, scale: {}}}]\ncameras: [{{ortho_height: {}}}]",
                    cell, side));
    for (const Vec2i& pixel : picture.pixels()) {
      ASSERT_EQ(picture.instance(pixel),
                min(pixel.x, pixel.y) >= 1 && max(pixel.x, pixel.y) <= 2 * cell ? 1 : 0)
          << cell;
    }
  }
}

TEST_P(Visibility, CoincidentQuadsOfOppositeWindingShowTheOneThatFacesTheCamera) {
  write("front.obj", "v -1 -1 0.3\nv 1 -1 0.1\nv 1 1 -0.3\nv -1 1 -0.1\nf 1 2 3 4\n");
  write("back.obj", "v -1 -1 0.3\nv 1 -1 0.1\nv 1 1 -0.3\nv -1 1 -0.1\nf 4 3 2 1\n");
  for (const int side : {16, 100, 400}) {
    const std::string job = square_image(side) + R"(
lights: [{type: directional, from: [0, 0, 1]}]
objects: [{mesh: front.obj}, {mesh: back.obj}]
cameras: [{orbit: 6, azimuth: 10, elevation: 25, distance: 4}, {orbit: 2, azimuth: 40, ortho_height: 3}])";
    const std::vector<Picture> pictures = render_all(job);
    for (const Picture& picture : pictures) {
      const bool sees_front = dot(picture.camera.position, Vec3d(0.1, 0.2, 1)) > 0;
      std::map<uint32_t, int> counts = picture.instance_counts();
      EXPECT_GT(counts[sees_front ? 1 : 2], 0);
      EXPECT_EQ(counts[sees_front ? 2 : 1], 0) << side;
    }
    EXPECT_EQ(render(job).images, pictures[0].images);
  }
}

TEST_P(Visibility, AMirroredSurfaceKeepsItsFront) {
  const Picture picture = render(square_image(8) +
                                 "objects: [{shape: plane, rotate: [180, 0, 0]}, {shape: plane, "
                                 "scale: [-1, 1, 1]}]\ncameras: [{elevation: 80, fov_y: 20}]");
  EXPECT_EQ(picture.instance_counts()[2], 64);
}

TEST_P(Rasteriser, OfTwoLargeCoplanarSurfacesTheFirstIsSeen) {
  const Picture picture = render(square_image(400) + R"(
objects: [{shape: plane, scale: 30, rotate: [0, 17, 0]}, {shape: plane, scale: 50}]
cameras: [{position: [0.3, 2, 1]}])");
  EXPECT_EQ(picture.instance_counts()[1], 400 * 400);
}

TEST_P(Visibility, AHugeFloorIsDrawnThoughItsCornersAreBehindTheCamera) {
  for (const Picture& picture : render_all(square_image(64) + R"(
objects: [{shape: plane, scale: {each: [1000, 1e6]}}]
cameras: [{position: [0.3, 0.01, 0], look_at: [1, 0.01, {each: [-1, -0.7, 0]}], fov_y: 60}])")) {
    for (const Vec2i& pixel : picture.pixels()) {
      const double depth = max(picture.depth_of_floor(pixel), 0.0);
      ASSERT_NEAR(picture.depth(pixel), depth, 1e-5 * depth);
    }
  }
}

TEST_P(Visibility, NothingBehindAnOrthographicCameraIsSeen) {
  for (const Picture& picture : render_all(square_image(300) + R"(
objects: [{shape: {each: [plane, disc]}, scale: 5}]
cameras: [{position: [0, 0.1, 0.1], ortho_height: 1}])")) {
    for (const Vec2i& pixel : picture.pixels())
      ASSERT_NEAR(picture.depth(pixel), max(picture.depth_of_floor(pixel), 0.0), 1e-5);
  }
}

TEST_P(Visibility, ASceneLooksTheSameAtEveryScale) {
  const auto at_scale = [&](double s) {
    return render(square_image(96, 4) + fmt::format(R"(
objects: [{{shape: knot, scale: {0}, material: {{model: pbr}}}}, {{shape: plane, scale: {1}, translate: {2}}}]
lights: [{{type: point, position: {3}, intensity: {4}}}]
cameras: [{{position: {5}}}])",
                                                    s, 100 * s, yaml_of({0, -s, 0}),
                                                    yaml_of(Vec3d(2, 3, 2) * s), 40 * s * s,
                                                    yaml_of(Vec3d(1, 1, 3) * s)));
  };
  const Picture reference = at_scale(1);
  ASSERT_GT(reference.mean_radiance().x, 0.1);
  for (const double scale : {0.001, 10'000.0}) {
    const Picture picture = at_scale(scale);
    EXPECT_GE(share_within(picture, reference, 1), 0.999);
    EXPECT_NEAR(picture.depth({48, 90}) / scale, reference.depth({48, 90}), 1e-5);
  }
}

TEST_P(Visibility, AMeshFarFromItsOriginKeepsItsDetail) {
  write("near.obj", "v 0 0 0\nv 0.03 0.01 0\nv 0.01 0.04 0.02\nf 1 2 3\n");
  write("far.obj", "v 5000000 0 0\nv 5000000.03 0.01 0\nv 5000000.01 0.04 0.02\nf 1 2 3\n");
  const auto pictures = render_all(
      square_image(64) +
      "objects: [{mesh: {each: [near.obj, far.obj]}, normalize: true}]\n"
      "lights: [{type: point, position: [1, 1, 2], intensity: 9}]\ncameras: [{azimuth: 10}]");
  ASSERT_GT(pictures[0].instance_counts()[1], 500);
  EXPECT_EQ(share_within(pictures[0], pictures[1], 1), 1);
}

TEST_P(Visibility, LabelsAreNeverBlended) {
  const Picture picture = render(square_image(64, 16) + R"(
objects: [{shape: sphere, scale: 0.8}, {shape: cube, scale: 0.5, translate: [0.4, 0, 0.2], id: 200}]
cameras: [{azimuth: 20}])");
  using testing::Key;
  EXPECT_THAT(picture.instance_counts(), testing::ElementsAre(Key(0), Key(1), Key(200)));
  for (const Vec2i& pixel : picture.pixels()) {
    const int hit = picture.instance(pixel) == 0 ? 0 : 1;
    ASSERT_NEAR(length(picture.normal(pixel)), hit, 1e-6);
    ASSERT_EQ(picture.at<uint8_t>(Output::kMask, pixel), hit);
    ASSERT_TRUE(hit == 1 ? picture.depth(pixel) > 2 : picture.depth(pixel) == 0);
  }
}

TEST_P(Visibility, AWhiteDiscLaidOverWhiteHasNoFringeAndTheRightArea) {
  for (const int samples : {4, 11, 64}) {
    const Picture picture = render(square_image(64, samples) + R"(
objects: [{shape: disc, material: {albedo: 1}}]
lights: [{type: directional, from: [0, 1, 0]}]
cameras: [{elevation: 90, ortho_height: 2.5}])");
    int edge_pixels = 0;
    for (const Vec2i& pixel : picture.pixels()) {
      const Rgba8 color = picture.rgb(pixel);
      ASSERT_EQ(Vec3<uint8_t>(color), Vec3<uint8_t>(color.w == 0 ? 0 : 255));
      ASSERT_NEAR(picture.radiance(pixel).x * 255, color.w, 0.51);
      edge_pixels += color.w % 255 != 0 ? 1 : 0;
    }
    EXPECT_GT(edge_pixels, 100);
    EXPECT_NEAR(picture.mean_radiance().x * 2.5 * 2.5, kPi, 0.01);
  }
}

TEST_P(Visibility, ABackgroundColourFillsWhatIsNotCovered) {
  const Picture picture = render(R"(
image: {width: 3, height: 1, background: [0, 0, 1]}
objects: [{shape: plane, material: {albedo: 0, emission: [1, 0, 0]}}]
cameras: [{elevation: 90, ortho_height: 1}])");
  EXPECT_TRUE(is_near(picture.radiance({0, 0}), {0.5, 0, 0.5}, 1e-6));
  EXPECT_EQ(picture.rgb({0, 0}), Rgba8(188, 0, 188, 255));
}

TEST_P(Visibility, AFacingPlaneBackProjectsFlat) {
  for (const Picture& picture : render_all(R"(
image: {width: 80, height: 50}
objects: [{shape: plane, scale: 50, rotate: [90, 0, 0]}]
cameras:
  - {position: [0, 0, 2], fov_y: 90}
  - {position: [1, 1, 2], K: [[60, 3, 30], [0, 45, 20], [0, 0, 1]]})")) {
    for (const Vec2i& pixel : picture.pixels())
      ASSERT_NEAR(picture.back_project(pixel, picture.depth(pixel)).z, 0, 5e-6);
  }
}

TEST_P(Visibility, APointLandsWhereKSays) {
  const Picture picture = render(R"(
image: {width: 80, height: 50}
render: {samples: 64}
objects: [{shape: sphere, scale: 0.05, translate: [0.5, 0.25, 0], material: {albedo: 0, emission: 1}}]
cameras: [{K: [[120, 0, 30], [0, 90, 20], [0, 0, 1]], camera_to_world: [[1, 0, 0, 0], [0, -1, 0, 0], [0, 0, -1, 3], [0, 0, 0, 1]]}])");
  Vec3d moments(0);
  for (const Vec2i& pixel : picture.pixels())
    moments += Vec3d(Vec2d(pixel) + 0.5, 1) * picture.radiance(pixel).x;
  EXPECT_TRUE(is_near(moments / moments.z, {30 + 120 * 0.5 / 3, 20 - 90 * 0.25 / 3, 1}, 0.02));
}

TEST_P(Visibility, DegenerateTrianglesAndEmptyScenesAreHarmless) {
  write("slivers.obj", "v 0 0 0\nv 1 1 0\nv 0.5 0.5 0\nv 0 0 3\nf 1 2 3\nf 1 1 1\nf 1 2 4\n");
  for (const Picture& picture :
       render_all(square_image(32, 4) +
                  "objects: {each: [[], [{mesh: slivers.obj}]]}\ncameras: [{azimuth: 0}]")) {
    EXPECT_EQ(picture.mean_radiance(), Vec3d(0));
  }
}

}  // namespace
}  // namespace shadekiln
