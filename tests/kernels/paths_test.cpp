#include "host/base/files.h"
#include "host/base/npy.h"
#include "tests/support/rendering.h"

namespace shadekiln {
namespace {

class Paths : public RenderTest {
 protected:
  /// One of the jobs in scenes/, at another size.
  std::string example(const std::string& name, int side, const std::vector<std::string>& settings) {
    fs::copy("scenes/textures", path("textures"),
             fs::copy_options::skip_existing | fs::copy_options::recursive);
    Node job = read_document("scenes/" + name + ".yaml");
    assign(job, fmt::format("image.width={}", side));
    assign(job, fmt::format("image.height={}", side));
    for (const std::string& setting : settings) assign(job, setting);
    return to_text(to_json(job));
  }

  /// The mean radiance of the pixels that see an object, under even light of 1.
  Vec3d in_furnace(const std::string& object, int bounces = 64,
                   const std::string& camera = "{azimuth: 20, elevation: 35}") {
    const Picture picture =
        render(fmt::format("image: {{width: 24, height: 24, background: environment}}\nrender: "
                           "{{samples: 64, bounces: {}}}\n"
                           "objects: [{}]\nlights: [{{type: environment}}]\ncameras: [{}]",
                           bounces, object, camera));
    Vec3d sum(0);
    for (const Vec2i& pixel : picture.pixels())
      sum += picture.instance(pixel) != 0 ? picture.radiance(pixel) : Vec3d(0);
    return sum / static_cast<double>(picture.instance_counts()[1]);
  }
};
TEST_ON_BOTH_DEVICES(Paths);

TEST_P(Paths, WhiteConcaveObjectsVanishInTheFurnace) {
  write("cup.obj",
        "v -1 -1 -1\nv 1 -1 -1\nv 1 -1 1\nv -1 -1 1\nv -1 1 -1\nv 1 1 -1\nv 1 1 1\nv -1 1 1\nf 1 2 "
        "3 4\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n");
  const std::string cup = "{mesh: cup.obj, material: {model: lambert, albedo: 1}}";
  const std::string inside = "{elevation: 80, fov_y: 25}";
  EXPECT_TRUE(is_near(in_furnace(cup, 64, inside), Vec3d(1), 0.01));
  EXPECT_LT(in_furnace(cup, 0, inside).x, 0.5);
  for (const std::string material :
       {"albedo: 1", "model: eon, albedo: 1", "model: glass", "model: ggx, roughness: 0"}) {
    EXPECT_TRUE(is_near(in_furnace("{shape: knot, material: {" + material + "}}"), Vec3d(1), 0.01))
        << material;
  }
}

TEST_P(Paths, EachBounceInsideASphereAddsItsShare) {
  // A model that gains energy is itself for direct light, and Lambert after that. Here both give
  // the same.
  const std::vector<Picture> pictures =
      render_all(square_image(8, 1024, "bounces: {each: [0, 1, 2, 5, 40]}") + R"(
objects: [{shape: sphere, material: {model: {each: [lambert, half_lambert]}, albedo: [0.3, 0.6, 0.8]}}]
lights: [{type: point, position: [0, 0, 0], intensity: 3.14159265}]
cameras: [{distance: 0.5}])");
  for (size_t i = 0; i < pictures.size(); ++i) {
    Vec3d expected(0);
    for (int bounce = 0; bounce <= std::array{0, 1, 2, 5, 40}[i / 2]; ++bounce)
      expected = (expected + 1.0) * Vec3d(0.3, 0.6, 0.8);
    EXPECT_TRUE(is_near(pictures[i].mean_radiance(), expected, 0, 0.01)) << i;
  }
}

TEST_P(Paths, AModelThatGainsEnergyIsUsedInFullForDirectLight) {
  EXPECT_TRUE(is_near(
      in_furnace("{shape: sphere, material: {model: half_lambert, albedo: 1}}", 8, "{fov_y: 20}"),
      Vec3d(4.0 / 3), 0.01));
}

TEST_P(Paths, GlassAbsorbsAlongThePathInside) {
  // Head on, a slab of thickness 2 reflects R, and passes the rest after any number of inner
  // reflections.
  const Vec3d passes = glm::exp(-2.0 * Vec3d(0, 0.2, 1));
  const Vec3d expected = 0.04 + 0.96 * 0.96 * passes / (1.0 - 0.04 * passes);
  EXPECT_TRUE(is_near(in_furnace("{shape: cube, material: {model: glass, absorption: [0, 0.2, 1]}}",
                                 64, "{ortho_height: 1}"),
                      expected, 0.003));
}

TEST_P(Paths, MirroringDoesNotTurnGlassInsideOut) {
  const auto cube = [&](const std::string& scale) {
    return in_furnace(
        "{shape: cube, scale: " + scale + ", material: {model: glass, absorption: 0.5}}", 16,
        "{ortho_height: 1}");
  };
  EXPECT_TRUE(is_near(cube("[-1, 1, 1]"), cube("1"), 1e-3));
}

TEST_P(Paths, AnotherSeedGivesOtherNoise) {
  const std::string job =
      square_image(16, 2, "bounces: 2") + "objects: [{shape: knot}]\ncameras: [{azimuth: 0}]\n";
  EXPECT_NE(render(job + "seed: 1").images.at(Output::kRadiance),
            render(job).images.at(Output::kRadiance));
}

TEST_P(Paths, EveryModelGivesFinitePixelsUnderEveryKindOfLight) {
  for (const Picture& picture :
       render_all(square_image(16, 4, "bounces: 4, precision: {each: [f32, f16]}") + R"(
objects:
  - {shape: knot, material: {model: {each: all}, roughness: {each: [0, 1], axis: a}, shininess: {each: [10000, 0], axis: a}}}
  - {shape: cube, scale: 0.3, material: {emission: 5}}
lights:
  - {type: environment}
  - {type: area, position: [0, 0.5, 0], look_at: [1, 0, 0], size: 3, radiance: 4}
  - {type: spot, position: [1, 1, 1], intensity: 4, radius: 1, softness: 0}
  - {type: directional, from: [0, 0, -1], angular_size: 180}
cameras: [{azimuth: 0}])")) {
    for (const Vec2i& pixel : picture.pixels())
      ASSERT_TRUE(is_near(picture.radiance(pixel), Vec3d(500), 500));
  }
}

TEST_P(Paths, NeitherTheBatchNorTheOrderOfLanesChangesATexturedByte) {
  const std::string job = example(
      "textured", 40,
      {"render.samples=70", "cameras=[{hemisphere: 3}]", "objects.1.material.opacity=0.6",
       "objects.2.material={model: pbr, emission: textures/tiles.png, double_sided: false}"});
  const std::vector<Picture> pictures = render_all(job);
  expect_same_bytes(render_all(job, {.batch = 1}), pictures);
  if (!device().is_gpu()) expect_same_bytes(render_on(*open_cpu(37), job), pictures);
}

TEST_P(Paths, NoiseAtSixteenSamplesIsBounded) {
  for (const auto& [name, most] :
       {std::pair{"cornell_box", 0.021}, {"metal", 0.102}, {"textured", 0.0128}}) {
    // The same sample positions leave only the light's noise in the difference.
    const auto with = [&](const char* seed) {
      return render(example(name, 96, {"render.samples=16", seed}));
    };
    EXPECT_LT(rms_difference(with("seed=1"), with("seed=2")) / std::sqrt(2), most) << name;
  }
}

// Each file holds 8 × 8 means of an image from bench/peers/mitsuba_paths.py.
TEST_P(Paths, OurScenesMatchMitsubasImages) {
  for (const std::string name : {"cornell_box", "metal", "glass", "textured"}) {
    const Picture picture = render(example(name, 32, {"render.samples=1024"}));
    const std::vector<double> expected = read_npy("tests/data/mitsuba_" + name + ".npy").values;
    std::array<std::pair<Vec3d, Vec3d>, 16> blocks{};
    Vec3d mean(0);
    for (const Vec2i& pixel : picture.pixels()) {
      const double* theirs = &expected.at(static_cast<size_t>(pixel.y / 4 * 8 + pixel.x / 4) * 3);
      auto& [found, wanted] = blocks[pixel.y / 8 * 4 + pixel.x / 8];
      found += picture.radiance(pixel) / 64.0;
      wanted += Vec3d(theirs[0], theirs[1], theirs[2]) / 64.0;
    }
    for (const auto& [found, wanted] : blocks) {
      EXPECT_TRUE(is_near(found, wanted, 1e-4, 0.03)) << name;
      mean += wanted / 16.0;
    }
    EXPECT_TRUE(is_near(picture.mean_radiance(), mean, 0, 0.003)) << name;
  }
}

// Walks are slow on a CPU, so only the mean is compared here.
TEST_P(Paths, AWalkInASphereMatchesMitsubasVolumetricPathTracer) {
  const std::vector<double> theirs = read_npy("tests/data/mitsuba_wax.npy").values;
  Vec3d mean(0);
  for (size_t i = 0; i < theirs.size(); ++i) mean[static_cast<int>(i % 3)] += theirs[i] / 64;
  EXPECT_TRUE(
      is_near(render(example("wax", 16, {"render.samples=512"})).mean_radiance(), mean, 0, 0.02));
}

}  // namespace
}  // namespace shadekiln
