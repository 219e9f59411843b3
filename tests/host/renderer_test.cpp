#include "host/verify/image_agreement.h"
#include "tests/support/rendering.h"

namespace shadekiln {
namespace {

/// Every frame differs in its mesh, model, light or camera.
const std::string kMixedJob = square_image(48, 11) + R"(
objects:
  - {shape: {each: [knot, cube]}, scale: 0.7, material: {model: {each: [pbr, skin]}}}
  - {shape: plane, scale: 40, translate: [0, -1, 0]}
lights: [{type: point, position: {each: [[2, 3, 2], [-2, 1, 2]]}, intensity: 30}]
cameras: [{hemisphere: 2}, {elevation: 30, ortho_height: 3}])";

using Batches = RenderTest;
TEST_ON_BOTH_DEVICES(Batches);

TEST_P(Batches, NeitherASecondRunNorTheBatchSizeChangesAByte) {
  const std::vector<Picture> pictures = render_all(kMixedJob);
  ASSERT_EQ(pictures.size(), 24);
  for (size_t i = 3; i < pictures.size(); i += 3)
    EXPECT_NE(pictures[i].images, pictures[i - 3].images);
  for (const size_t batch : {0, 1, 7})
    expect_same_bytes(render_all(kMixedJob, {.batch = batch}), pictures);
}

TEST_P(Batches, FramesThatShareAViewAreWhatTheyWouldBeAlone) {
  for (const char* settings :
       {"{samples: 1, shadows: false}", "{samples: 3}", "{samples: 2, method: trace}"}) {
    const std::string job =
        fmt::format("image: {{width: 70, height: 50}}\nrender: {}", settings) + R"(
objects:
  - {shape: cone, translate: {each: [[0, 0, 0], [0, 0.1, 0]]}, material: {double_sided: {each: [true, false]}}}
  - {shape: plane, translate: [0, 0, 1], rotate: [-90, 0, 0], scale: 0.3, material: {double_sided: {each: [true, false]}}}
lights: [{type: directional, from: {each: {hemisphere: 2}}}]
cameras: [{azimuth: 0}, {azimuth: {each: [40, 40.5]}}])";
    expect_same_bytes(render_all(job), render_all(job, {.batch = 1}));
  }
}

// Frames that share a view are drawn straight to the hit buffer, and a frame alone through bins.
TEST_P(Batches, BinnedTrianglesGiveTheSameHits) {
  // Triangles from a hundredth of a pixel to past the largest that is binned, a third of them
  // crowded into a few tiles. Each has a twin at all but the same depth, and its own normal.
  constexpr int kTriangles = 3600;
  std::string obj;
  uint32_t draws = 0;
  const auto any = [&] { return 2.0 * to_unit_interval(hash(7, draws++)) - 1; };
  const auto any_point = [&] { return Vec3d{any(), any(), any()}; };
  for (int i = 0; i < kTriangles; i += 2) {
    const bool crowded = i % 3 == 0;
    const Vec3d center = any_point() * (crowded ? 0.05 : 1) + Vec3d(0, 0, crowded ? 1.2 : 0);
    const double size = i < 8 ? 1 : crowded ? 0.02 : 0.003 * std::pow(40, any());
    const std::array corners{center + any_point() * size, center + any_point() * size,
                             center + any_point() * size};
    for (int twin = 0; twin < 2; ++twin) {
      const Vec3d normal = any_point();
      for (const Vec3d& p : corners)
        obj += fmt::format("v {} {} {}\n", p.x, p.y, p.z + twin * 3e-6 * (i % 5 - 2));
      obj += fmt::format("vn {} {} {}\nf -3//-1 -2//-1 -1//-1\n", normal.x, normal.y, normal.z);
    }
  }
  write("soup.obj", obj);
  const std::string job = R"(
image: {width: 203, height: 151}
render: {samples: 1, shadows: false}
objects: [{mesh: soup.obj}]
lights: [{type: directional, from: [2, 3, 4], irradiance: {each: [2, 3]}}]
cameras: [{azimuth: 5}, {azimuth: 70, distance: 9}, {distance: 0.9, ortho_height: 1.5}]
)";
  for (const char* outputs : {"outputs: {radiance: npy}", "outputs: {rgb: png, depth: npy}"}) {
    constexpr const char* kBinning = "FullCoverage, true>";
    const std::vector<Picture> binned = render_all(job + outputs, {.batch = 1});
    EXPECT_TRUE(reached(kBinning));
    expect_same_bytes(binned, render_all(job + outputs, {.batch = 6}));
    EXPECT_FALSE(reached(kBinning));
  }
}

TEST_P(Batches, PlainShadingGivesWhatTheGeneralKernelDoes) {
  const auto under = [&](const std::string& settings) {
    return render(fmt::format(R"(
image: {{width: 90, height: 70}}
render: {{samples: 1, {}}}
objects:
  - {{shape: knot, rotate: [20, 30, 0], scale: [-0.8, 0.8, 0.8], material: {{model: pbr}}}}
  - {{shape: cube, scale: 0.3, material: {{model: oren_nayar}}}}
lights: [{{type: point, position: [2, 3, 4], intensity: 40}}, {{type: directional, from: [-1, 0, 1]}}]
cameras: [{{azimuth: 10}}])",
                              settings));
  };
  const Picture plain = under("shadows: false");
  EXPECT_TRUE(reached("ShadePlain"));
  EXPECT_GE(share_within(plain, under("shadows: false, precision: f64"), 1), 0.9995);
  EXPECT_TRUE(reached("ShadeTiles<double>"));
}

TEST_P(Batches, ModelsThatShareAWaveGiveWhatTheyDoAlone) {
  const std::string job = R"(
image: {width: 30, height: 20, background: environment}
render: {samples: 3, bounces: 1}
lights: [{type: environment, radiance: 0.3}, {type: area, position: [0, 3, 1], look_at: [0, 0, 0], radiance: 5}, {type: point, position: [2, 3, 4], intensity: 9}]
cameras: [{azimuth: 10}]
outputs: {radiance: npy}
objects:
  - {shape: torus, material: {model: {each: all}}}
  - {shape: cube, scale: 0.3, material: {emission: 2}}
  - {shape: plane, translate: [0, 0.8, 0], material: {opacity: 0.5}})";
  expect_same_bytes(render_all(job, {.batch = 1}), render_all(job));
  for (const char* kernel : {"Ward, true>", "ExitStage", "RandomWalkStage"})
    EXPECT_TRUE(reached(kernel)) << kernel;
}

TEST_P(Batches, NoRayIsSkippedThatWouldMeetAnEmissiveSurface) {
  const auto with = [&](const std::string& lights) {
    return render(R"(
image: {width: 48, height: 48}
cameras: [{azimuth: 10, elevation: 30}]
outputs: {rgb: png}
objects:
  - {shape: plane, scale: 3, translate: [0, -0.6, 0], material: {model: pbr, metallic: 1, roughness: 0.1}}
  - {shape: knot, scale: [0.5, 0.2, 0.4], rotate: [20, 30, 40], material: {emission: 2}}
  - {shape: cube, scale: 0.1, translate: [0.6, 0, 0], material: {emission: 2}}
  - {shape: disc, scale: 0.3, translate: [-0.2, -0.4, 0.3]}
lights: )" + lights);
  };
  const Picture skipping = with("[]");
  EXPECT_FALSE(reached("EmissionStage"));
  // With any light in the open, every ray is traced.
  EXPECT_GE(share_within(skipping, with("[{type: environment, radiance: 1e-9}]"), 1), 0.999);
  EXPECT_TRUE(reached("EmissionStage"));
}

TEST_P(Batches, QueuedShadowRaysAgreeWithTheLabelAmongSingleSidedSurfaces) {
  // Closed meshes, a sheet, and a wall whose back the camera looks through at half of the floor.
  const std::vector<Picture> pictures = render_all(R"(
image: {width: 64, height: 64}
lights: [{type: directional, from: {each: [[0.3, 1, 1], [-0.5, 1, -1]]}}]
render: {samples: 1, shadows: {each: [false, true]}}
cameras: [{azimuth: 0, elevation: 35, distance: 4}]
outputs: {radiance: npy, shadow: npy}
objects:
  - {shape: plane, scale: 2, translate: [0, -0.5, 0]}
  - {shape: knot, scale: 0.5, translate: [-0.5, 0, 0], material: {double_sided: false}}
  - {shape: cube, scale: 0.2, translate: [0.7, 0, 0.4], material: {double_sided: false}}
  - {shape: disc, scale: 0.4, rotate: [-110, 0, 0], translate: [-0.3, 0.2, 1.2], material: {double_sided: false}}
  - {shape: plane, rotate: [-90, 0, 0], translate: [1, 0.5, 1], material: {double_sided: false}}
  - {shape: disc, scale: 0.5, translate: [0, 0.8, -0.5]})");
  EXPECT_TRUE(reached("OccludeStage"));
  for (const size_t first : {0, 2}) {
    const Picture& unshadowed = pictures.at(first);
    const Picture& shadowed = pictures.at(first + 1);
    int differing = 0;
    for (const Vec2i& pixel : shadowed.pixels()) {
      const double lit = 1 - shadowed.at<float>(Output::kShadow, pixel);
      differing +=
          is_near(shadowed.radiance(pixel), unshadowed.radiance(pixel) * lit, 1e-4) ? 0 : 1;
    }
    EXPECT_LE(differing, 4);
    EXPECT_GT(rms_difference(shadowed, unshadowed), 0.02);
  }
}

TEST_P(Batches, BothLayoutsOfHitsShowTheSame) {
  const auto with = [&](const char* render_keys) {
    return render_all(fmt::format(R"(
image: {{width: 150, height: 70}}
render: {{samples: {{each: [16, 21, 40, 70]}}, {}}}
lights: []
cameras: [{{azimuth: 10, elevation: 20}}, {{azimuth: 40, elevation: 60, ortho_height: 2}}]
outputs: {{rgb: png}}
objects:
  - {{shape: plane, scale: 9, translate: [0, -0.6, 0], material: {{model: unlit, albedo: 0.1, opacity: 0.7}}}}
  - {{shape: plane, scale: [9, 1, 0.2], translate: [0, -0.5, 0], material: {{model: unlit, albedo: 0.3}}}}
  - {{shape: knot, material: {{model: unlit, albedo: [1, 0, 0], double_sided: false}}}}
  - {{shape: cube, scale: 0.5, material: {{model: unlit, albedo: [0, 1, 0], opacity: 0.5}}}})",
                                  render_keys));
  };
  const std::vector<Picture> by_layer = with("shadows: false");
  EXPECT_FALSE(reached("DrawBySample"));
  const std::vector<Picture> by_pixel = with("shadows: true");
  EXPECT_TRUE(reached("DrawBySample"));
  for (size_t i = 0; i < by_layer.size(); ++i)
    EXPECT_GE(share_within(by_layer[i], by_pixel.at(i), 1), 0.9995) << i;
}

TEST_P(Batches, SweptImageSettingsEndABatch) {
  const auto pictures = render_all(
      "image: {width: {each: [8, 16]}, height: 4}\nobjects: [{shape: cube}]\ncameras: [{orbit: "
      "2}]");
  EXPECT_EQ(pictures.at(1).size, Vec2i(8, 4));
  EXPECT_EQ(pictures.at(2).size, Vec2i(16, 4));
}

TEST_P(Batches, ABatchThatDoesNotFitIsMadeSmaller) {
  const std::string job =
      square_image(256, 4) + "objects: [{shape: cube, scale: 0.5}]\ncameras: [{sphere: 12}]";
  const std::vector<Picture> unlimited = render_all(job);
  std::string warning;
  device().set_memory_limit(size_t{12} << 20U);
  expect_same_bytes(
      render_all(job, {.batch = 12, .warn = [&](const std::string& text) { warning = text; }}),
      unlimited);
  EXPECT_THAT(warning, HasSubstr("memory was short"));
  device().set_memory_limit(size_t{1} << 20U);
  EXPECT_THROW(render_all(job), OutOfMemory);
}

using CpuBackEnd = RenderTest;
TEST_ON_DEVICES(CpuBackEnd, "cpu");

TEST_P(CpuBackEnd, TheOrderOfLanesDoesNotMatter) {
  expect_same_bytes(render_on(*open_cpu(37), kMixedJob), render_all(kMixedJob));
}

class GpuBackEnd : public RenderTest {
 protected:
  void expect_agreement(const std::string& job) {
    const std::vector<Picture> gpu = render_all(job);
    const std::vector<Picture> cpu = render_on(*open_cpu(), job);
    for (size_t i = 0; i < gpu.size(); ++i) {
      EXPECT_GE(share_within(gpu[i], cpu.at(i), 1), 0.999) << "frame " << i;
      EXPECT_TRUE(gpu[i].images.at(Output::kInstance) == cpu[i].images.at(Output::kInstance))
          << "frame " << i;
    }
  }
};
TEST_ON_DEVICES(GpuBackEnd, "cuda");

TEST_P(GpuBackEnd, AgreesWithTheCpuUnderEveryModel) {
  expect_agreement(kMixedJob);
  expect_agreement(
      square_image(128, 4, "precision: {each: [f32, f64]}") +
      "objects: [{shape: knot, material: {model: {each: all}}}]\ncameras: [{azimuth: 20}]");
}

TEST_P(GpuBackEnd, AgreesWithTheCpuWithTexturesAndBounces) {
  for (const char* model : {"pbr", "glass", "wrap", "random_walk"}) {
    const ImageAgreement image = compare_images(find_model(model), *open_cpu(), device()).back();
    EXPECT_LE(image.share_of_noise.value_or(1), ImageAgreement::kMostOfNoise) << model;
  }
}

TEST_P(GpuBackEnd, AgreesWithTheCpuOnRealMeshes) {
  REQUIRE_TEST_ASSETS();
  for (const char* mesh : {"bench/bunny.ply", "bench/spot/spot.obj", "bench/igea.ply"}) {
    expect_agreement(
        square_image(256, 4) +
        fmt::format("objects: [{{mesh: '{}', normalize: true}}]\ncameras: [{{sphere: 3}}]",
                    (test_assets() / mesh).string()));
  }
}

TEST_P(GpuBackEnd, LargeImagesInABatchOfOverTwoGibibytesAreRight) {
  const std::vector<Picture> pictures =
      render_all(square_image(4096) + "lights: [{type: directional, from: [1, 1, 1]}]\n" +
                     "objects: [{shape: torus}, {shape: plane}]\ncameras: [{sphere: 11}, {sphere: "
                     "11}, {sphere: 11}]\noutputs: {rgb: png}",
                 {.batch = 33});
  EXPECT_EQ(pictures.at(32).rgb({2048, 2048}).w, 255);
  for (size_t i = 11; i < pictures.size(); ++i)
    ASSERT_TRUE(pictures[i].images == pictures[i % 11].images) << "frame " << i;
}

}  // namespace
}  // namespace shadekiln
