
#include "tests/support/rendering.h"

namespace shadekiln {
namespace {

/// Boxes that span -1 to 1 in x and y, each between two values of z.
std::string slabs_obj(const std::vector<std::pair<double, double>>& depths) {
  std::string text;
  for (const auto& [back, front] : depths) {
    for (const double z : {back, front})
      text += fmt::format("v -1 -1 {0}\nv 1 -1 {0}\nv 1 1 {0}\nv -1 1 {0}\n", z);
    text +=
        "f -5 -6 -7 -8\nf -4 -3 -2 -1\nf -8 -7 -3 -4\nf -7 -6 -2 -3\nf -6 -5 -1 -2\nf -5 -8 -4 "
        "-1\n";
  }
  return text;
}

const Vec3d kSigma(0.5, 1, 1.5);

class Absorbing : public RenderTest {
 protected:
  /// Seen from +z and lit from -z, so that a pixel shows exp(−σ s).
  Picture back_lit(const std::string& object, const std::string& method, double scale = 1,
                   std::string light = "") {
    if (light.empty()) light = "{type: directional, from: [0, 0, -1]}";
    return render(square_image(32) + fmt::format(R"(
objects: [{{{0}, scale: {1}, material: {{model: translucent, albedo: 1, translucency: 1, extinction: {2}, thickness: {3}}}}}]
lights: [{4}]
cameras: [{{distance: {5}, ortho_height: {6}}}]
outputs: {{radiance: npy, thickness: npy, depth: npy}})",
                                                 object, scale, yaml_of(kSigma / scale), method,
                                                 light, 3 * scale, 1.9 * scale));
  }

  void expect_thickness(const std::string& obj, const std::string& method, double expected,
                        double scale = 1) {
    write("slabs.obj", obj);
    const Picture picture = back_lit("mesh: slabs.obj", method, scale);
    for (const Vec2i& pixel : picture.pixels()) {
      ASSERT_TRUE(is_near(picture.radiance(pixel), glm::exp(-kSigma * expected), 0, 0.02))
          << method << scale;
      ASSERT_NEAR(picture.at<float>(Output::kThickness, pixel) / scale, expected, 0.01);
    }
  }
};
TEST_WITH_BOTH_METHODS(Absorbing);

TEST_P(Absorbing, ASpheresChordsFollowBeerAndLambert) {
  for (const double scale : {0.001, 1.0, 10000.0}) {
    for (const char* method : {"traced", "depth_map"}) {
      const Picture picture = back_lit("shape: sphere", method, scale);
      for (const Vec2i& pixel : picture.pixels()) {
        const double radius = length(Vec2d(picture.back_project(pixel, 0))) / scale;
        if (radius > 0.95) continue;
        ASSERT_TRUE(is_near(picture.radiance(pixel),
                            glm::exp(-kSigma * 2.0 * sqrt(1 - radius * radius)), 0, 0.03))
            << method << " at scale " << scale << ", radius " << radius;
      }
    }
  }
}

TEST_P(Absorbing, OnlyTheDepthMapCountsAGap) {
  for (const double scale : {0.001, 1.0, 10000.0}) {
    expect_thickness(slabs_obj({{-0.8, -0.5}, {0.2, 0.6}}), "traced", 0.7, scale);
    expect_thickness(slabs_obj({{-0.8, -0.5}, {0.2, 0.6}}), "depth_map", 1.4, scale);
  }
}

TEST_P(Absorbing, HolesFlippedFacesAndOverlapsChangeNothing) {
  const std::string box = slabs_obj({{-0.5, 0.5}});
  const auto with_back = [&](const std::string& face) {
    return std::string(box).replace(box.find("f -5 -6 -7 -8"), 13, face);
  };
  for (const char* method : {"traced", "depth_map"}) {
    expect_thickness(with_back(""), method, 1);
    expect_thickness(std::string(box).erase(box.find("f -4 -3 -2 -1"), 13), method, 1);
    expect_thickness(with_back("f -8 -7 -6 -5"), method, 1);
    expect_thickness(box + box, method, 1);
    expect_thickness(slabs_obj({{0.5, -0.5}}), method, 1);
    expect_thickness(slabs_obj({{-0.5, 0.2}, {-0.1, 0.5}}), method, 1);
    expect_thickness(slabs_obj({{-0.5, 0.1}, {0.1, 0.5}}), method, 1);
  }
  std::vector<std::pair<double, double>> many;
  for (int i = 0; i < 20; ++i) many.emplace_back(0.05 * i - 0.5, 0.05 * i - 0.48);
  expect_thickness(slabs_obj(many), "traced", 0.4);
}

TEST_P(Absorbing, OnlyLightThatCouldNotBeSeenIsGivenUp) {
  for (const double depth : {0.02, 0.1, 0.3}) {
    write("slab.obj", slabs_obj({{0, depth}}));
    const Picture picture = render(square_image(4) + R"(
objects: [{mesh: slab.obj, material: {model: translucent, albedo: 1, translucency: 1, extinction: [100, 120, 140]}}]
lights: [{type: directional, from: [0, 0, -1]}]
cameras: [{ortho_height: 1}])");
    EXPECT_TRUE(
        is_near(picture.mean_radiance(), glm::exp(-Vec3d(100, 120, 140) * depth), 1e-10, 0.01));
  }
}

TEST_P(Absorbing, PointAndSpotLightsMeasureAlongTheirOwnRays) {
  for (const char* method : {"traced", "depth_map"}) {
    for (const double z : {0.0, -1.1, -3.0, -1e5}) {
      const Picture picture =
          back_lit("shape: sphere", method, 1,
                   fmt::format("{{type: {}, position: [0, 0, {}], intensity: {}}}",
                               z == -3 ? "spot" : "point", z, kPi));
      const Vec2i pixel(20, 12);
      const Vec3d point = picture.back_project(pixel, picture.depth(pixel));
      const Vec3d path = Vec3d(0, 0, z) - point;
      const double inside = min(-2 * dot(point, unit(path)), length(path));
      EXPECT_TRUE(
          is_near(picture.radiance(pixel), glm::exp(-kSigma * inside) / dot(path, path), 0, 0.02))
          << method << z;
    }
  }
}

TEST_P(Absorbing, TheLitSideIsClearAndOtherObjectsStillCastShadows) {
  for (const char* method : {"traced", "depth_map"}) {
    const Picture lit =
        back_lit("shape: sphere", method, 1, "{type: directional, from: [0, 0, 1]}");
    for (const Vec2i& pixel : lit.pixels())
      ASSERT_TRUE(is_near(lit.radiance(pixel), Vec3d(lit.depth(pixel) > 0 ? 1 : 0), 0.01))
          << method;
    const Picture shaded = back_lit("shape: cube, translate: [1, 0, -3]}, {shape: sphere", method);
    EXPECT_EQ(shaded.radiance({20, 16}), Vec3d(0));
    EXPECT_GT(shaded.radiance({12, 16}).x, 0.3);
  }
}

TEST_P(Absorbing, ARampReplacesTheExponentialAndAPresetSetsIt) {
  write("slab.obj", slabs_obj({{-0.5, 0.5}}));
  write_png("ramp.png", 2, {255, 0, 0, 255, 0, 0, 255, 255});
  const std::vector<Picture> pictures = render_all(square_image(4) + R"(
objects:
  - mesh: slab.obj
    material: {each: [{model: translucent, albedo: 1, translucency: 1, ramp: ramp.png, ramp_length: 2},
                      {model: translucent, albedo: 1, translucency: 1, preset: skin1, mm_per_unit: 2}]}
lights: [{type: directional, from: [0, 0, -1]}]
cameras: [{ortho_height: 1}])");
  EXPECT_TRUE(is_near(pictures[0].mean_radiance(), {0.5, 0, 0.5}, 1e-3));
  EXPECT_TRUE(
      is_near(pictures[1].mean_radiance(), glm::exp(-2.0 * Vec3d(0.272, 0.732, 1.465)), 1e-3));
}

TEST_P(Absorbing, NeverReturnsMoreThanEvenLightGives) {
  const std::vector<Picture> pictures = render_all(R"(
image: {width: 16, height: 16, background: environment}
render: {samples: 64, bounces: {each: [0, 8]}}
objects: [{shape: knot, material: {model: translucent, albedo: 1, extinction: [0, 1, 30], translucency: {each: [0, 0.5, 1]}, thickness: {each: [traced, depth_map]}}}]
lights: [{type: environment}]
cameras: [{azimuth: 20, fov_y: 25}])");
  for (const Picture& picture : pictures) EXPECT_LE(max_component(picture.mean_radiance()), 1.002);
  // With nothing absorbed, all of it comes back.
  for (const Vec2i& pixel : pictures[4].pixels())
    ASSERT_NEAR(pictures[4].radiance(pixel).x, 1, 1e-3);
}

class Scattering : public RenderTest {
 protected:
  /// The mean over the middle of a wide slab that is 1 deep, seen from 30 degrees off its normal.
  Vec3d slab(const std::string& material, const std::string& light, int samples) {
    return render(square_image(16, samples) + fmt::format(R"(
objects: [{{shape: cube, scale: [200, 200, 0.5], material: {{{}}}}}]
lights: [{}]
cameras: [{{azimuth: 30, ortho_height: 0.5}}])",
                                                          material, light))
        .mean_radiance();
  }

  Vec3d on_shape(const std::string& object, const std::string& material, const std::string& light,
                 int samples) {
    const Picture picture =
        render(square_image(16, samples, "bounces: 32") + fmt::format(R"(
objects: [{{{}, material: {{model: random_walk, {}}}}}]
lights: [{}]
cameras: [{{azimuth: 20, elevation: -30, fov_y: 30}}]
outputs: {{radiance: npy, rgb: png16}})",
                                                                      object, material, light));
    double covered = 0;
    for (const Vec2i& pixel : picture.pixels())
      covered += picture.at<Vec4<uint16_t>>(Output::kRgb, pixel).w / 65535.0;
    return picture.mean_radiance() * 256.0 / covered;
  }
};
TEST_ON_BOTH_DEVICES(Scattering);

/// The integral along the refracted view ray, by the midpoint rule.
Vec3d slab_integral(const Vec3d& scattering, const Vec3d& absorption, double ior, double g,
                    const Vec3d& l) {
  const auto inner = [&](const Vec3d& w) {
    return Vec3d(w.x / ior, w.y / ior, std::copysign(sqrt(1 - (1 - w.z * w.z) / (ior * ior)), w.z));
  };
  const auto passed = [&](const Vec3d& w) {
    const double a = std::abs(w.z);
    const double b = std::abs(inner(w).z);
    return 1 - (square((a - ior * b) / (a + ior * b)) + square((ior * a - b) / (ior * a + b))) / 2;
  };
  const Vec3d v(0.5, 0, sqrt(0.75));
  const double phase =
      (1 - g * g) / (4 * kPi * std::pow(1 + g * g + 2 * g * dot(inner(l), inner(v)), 1.5));
  Vec3d sum(0);
  for (int i = 0; i < 1000; ++i) {
    const double depth = (i + 0.5) / 1000;
    const double path = depth / inner(v).z + (l.z > 0 ? depth : depth - 1) / inner(l).z;
    sum += glm::exp(-(scattering + absorption) * path) / (1000 * inner(v).z);
  }
  return sum * scattering * phase * passed(l) * passed(v) * l.z / inner(l).z / (ior * ior);
}

TEST_P(Scattering, OneScatterInASlabEqualsItsIntegral) {
  for (const double ior : {1.0, 1.4}) {
    for (const Vec3d& l : {unit(Vec3d(-1, 0.5, 0.6)), unit(Vec3d(0.2, 0.5, -1))}) {
      const std::string material =
          fmt::format("scattering: [0.5, 1, 2], absorption: [0.1, 1, 0.3], g: 0.4, ior: {}", ior);
      const std::string light =
          fmt::format("{{type: directional, from: {}, irradiance: 1}}", yaml_of(l));
      EXPECT_TRUE(is_near(slab("model: single_scatter, " + material, light, 4),
                          slab_integral({0.5, 1, 2}, {0.1, 1, 0.3}, ior, 0.4, l), 0, 0.02));
    }
  }
}

// Chandrasekhar 1960: a deep, isotropic medium reflects (ω / 4π) H(μl) H(μv) μl / (μl + μv).
TEST_P(Scattering, AWalkInADeepSlabEqualsChandrasekharsSolution) {
  constexpr double kAlbedo = 0.8;
  constexpr int kNodes = 200;
  std::vector<double> h(kNodes, 1);
  const auto h_at = [&](double mu) {
    double sum = 0;
    for (int i = 0; i < kNodes; ++i) sum += h[i] / (mu + (i + 0.5) / kNodes) / kNodes;
    return 1 / (1 - kAlbedo / 2 * mu * sum);
  };
  for (int i = 0; i < 30 * kNodes; ++i) h[i % kNodes] = h_at((i % kNodes + 0.5) / kNodes);
  const double expected =
      kAlbedo / (4 * kPi) * h_at(0.6) * h_at(sqrt(0.75)) * 0.6 / (0.6 + sqrt(0.75));
  EXPECT_TRUE(
      is_near(slab("model: random_walk, scattering: [16, 20, 24], absorption: [4, 5, 6], ior: 1",
                   "{type: directional, from: [0, 0.8, 0.6], irradiance: 1}", 512),
              Vec3d(expected), 0, 0.02));
}

TEST_P(Scattering, AWalkVanishesInTheFurnace) {
  const std::string box = slabs_obj({{-0.5, 0.2}, {-0.1, 0.5}});
  write("open.obj", std::string(box).erase(box.find("f -8 -7 -3 -4"), 13));
  for (const char* object :
       {"shape: sphere", "shape: knot", "shape: sphere, scale: [1, 0.5, -1]", "mesh: open.obj"}) {
    EXPECT_TRUE(is_near(on_shape(object, "scattering: [4, 4.5, 5], absorption: 0, g: 0.3",
                                 "{type: environment}", 128),
                        Vec3d(1), 0.01))
        << object;
  }
}

// Even light is found only by the walks that leave, and the same light as many beams only by
// connections.
TEST_P(Scattering, ConnectionsThroughTheBoundaryAgreeWithWalksThatLeave) {
  const std::string material = "scattering: 4, absorption: [0.5, 1, 2], ior: 1.3";
  for (const char* shape : {"shape: sphere", "shape: cube, scale: 0.6"}) {
    const Vec3d unscattered = on_shape(shape, "scattering: 0, absorption: [4.5, 5, 6], ior: 1.3",
                                       "{type: environment}", 256);
    const Vec3d by_leaving = on_shape(shape, material, "{type: environment}", 256) - unscattered;
    std::string lights;
    constexpr int kLights = 24;
    for (int i = 0; i < kLights; ++i) {
      lights += fmt::format("{{type: directional, from: {}, irradiance: {}}},",
                            yaml_of(spiral_direction(i, kLights, -1, 1)), 4 * kPi / kLights);
    }
    EXPECT_TRUE(is_near(on_shape(shape, material, lights, 32), by_leaving, 0, 0.03)) << shape;
  }
}

class Diffusing : public RenderTest {
 protected:
  /// A row of pixels that lie on the texels of a 64² map, across a line of light one texel wide.
  std::vector<Vec3d> across_a_line(const std::string& parameters, double length_of_v = 1) {
    const double texel = 2.0 / 64;
    const Picture picture =
        render(square_image(64) + fmt::format(R"(
objects:
  - {{shape: plane, scale: [1, 1, {}], material: {{model: texture_diffusion, albedo: 1, map_size: 64, {}}}}}
  - {{shape: plane, scale: 5, translate: [-5, 2, 0]}}
  - {{shape: plane, scale: 5, translate: [{}, 2, 0]}}
lights: [{{type: directional, from: [0, 1, 0]}}]
cameras: [{{elevation: 90, distance: 1, ortho_height: 2}}])",
                                              length_of_v, parameters, 5 + texel));
    std::vector<Vec3d> row;
    for (int x = 0; x < 64; ++x) row.push_back(picture.radiance({x, 32}));
    return row;
  }
};
TEST_WITH_BOTH_METHODS(Diffusing);

TEST_P(Diffusing, ALineOfLightBecomesTheBooksKernel) {
  const std::vector<Vec3d> row = across_a_line("");
  const std::array red{0.383,     0.242 / 2, 0.242 / 2, 0.061 / 2,
                       0.061 / 2, 0.006 / 2, 0.006 / 2, 0.0};
  const std::array others{0.5, 0.25 / 2, 0.25 / 2, 0.0};
  for (int x = 0; x < 64; ++x) {
    const int away = std::abs(x - 32);
    EXPECT_TRUE(is_near(row[x], {red[min(away, 7)], Vec2d(others[min(away, 3)])}, 1e-3)) << x;
  }
}

TEST_P(Diffusing, AWidthInMillimetresHoldsHoweverTheMapIsStretched) {
  const Vec3d deviation = Vec3d(1, 0.5, 0.4) * 3.2;  // 5 mm, in texels
  for (const double length_of_v : {1.0, 4.0}) {
    const std::vector<Vec3d> row =
        across_a_line("width: 5, spread: [1, 0.5, 0.4], mm_per_unit: 50", length_of_v);
    for (int x = 0; x < 64; ++x) {
      EXPECT_TRUE(is_near(
          row[x],
          glm::exp(-0.5 * square(x - 32.0) / (deviation * deviation)) / (deviation * sqrt(2 * kPi)),
          1e-3))
          << x;
    }
  }
}

TEST_P(Diffusing, EvenLightIsUnchangedAcrossSeams) {
  // Two charts that touch in the map; one is in the light and the other is not.
  write("charts.obj",
        "v -1 -1 0\nv 0 -1 0\nv 0 1 0\nv -1 1 0\nv 1 -1 0\nv 1 1 0\nv 5 0 0\nv 5 1 0\nv 5 0 1\n"
        "vt 0.1 0.1\nvt 0.5 0.1\nvt 0.5 0.5\nvt 0.1 0.5\nvt 0.6 0.6\nvt 0.9 0.7\nvt 0.8 0.9\nvt "
        "0.55 0.8\nvt 0.9 0.1\n"
        "f 1/1 2/2 3/3 4/4\nf 2/5 5/6 6/7 3/8\nf 7/2 8/9 9/3\n");
  const std::vector<Picture> pictures = render_all(square_image(96) + R"(
objects: [{each: [{mesh: charts.obj, material: &m {model: texture_diffusion, albedo: 1, map_size: 64}}, {shape: sphere, material: *m}], axis: a}]
lights: [{each: [{type: directional, from: [0, 0, 1]}, {type: environment}], axis: a}]
cameras: [{azimuth: {each: [0, 180], axis: a}, ortho_height: 1.4}])");
  for (const Picture& picture : pictures) {
    for (const Vec2i& pixel : picture.pixels())
      ASSERT_TRUE(is_near(picture.radiance(pixel), Vec3d(1), 0.01));
  }
}

TEST_P(Diffusing, MapsFollowTheirLightsWhateverTheBatch) {
  const std::string job = square_image(24) + R"(
objects: [{shape: torus, material: {each: [{model: texture_diffusion, map_size: 64}, {model: translucent, thickness: depth_map}]}}]
lights: [{type: directional, from: [1, 1, 0], space: {each: [world, camera]}}]
cameras: [{orbit: 4, elevation: 30}])";
  const std::vector<Picture> together = render_all(job);
  const std::vector<Picture> alone = render_all(job, {.batch = 1});
  for (size_t i = 0; i < alone.size(); ++i) EXPECT_EQ(together[i].images, alone[i].images) << i;
  for (const size_t first : {0, 8}) {
    EXPECT_LT(share_within(alone[first], alone[first + 2], 8), 0.9);
    EXPECT_GT(share_within(alone[first + 4], alone[first + 6], 8), 0.97);
  }
}

TEST_P(Diffusing, UnsuitableMeshesAndValuesAreRefused) {
  write("bare.obj", slabs_obj({{0, 1}}));
  const auto error = [&](const std::string& object) {
    return input_error_of([&] { render("objects: [{" + object + "}]"); });
  };
  EXPECT_THAT(error("mesh: bare.obj, material: {model: texture_diffusion}"),
              AllOf(HasSubstr("bare.obj"), HasSubstr("no UVs"), HasSubstr("random_walk")));
  EXPECT_THAT(error("shape: cube, material: {model: texture_diffusion}"),
              AllOf(HasSubstr("the cube"), HasSubstr("overlap")));
  EXPECT_THAT(error("shape: cube, material: {model: random_walk, absorption: [1, -1, 1]}"),
              HasSubstr("out of range"));
  EXPECT_THAT(error("shape: cube, material: {model: translucent, path_length: 1}"),
              HasSubstr("measures"));
  EXPECT_THAT(error("shape: cube, material: {model: random_walk, preset: marbel}"),
              HasSubstr("'marble'"));
}

}  // namespace
}  // namespace shadekiln
