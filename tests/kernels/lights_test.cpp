#include "host/image/image_codecs.h"
#include "tests/support/rendering.h"

namespace shadekiln {
namespace {

class Lights : public RenderTest {
 protected:
  /// The irradiance at the origin of a white floor, from what the camera sees there.
  double irradiance(const std::string& lights, const std::string& more_objects = "",
                    const std::string& settings = "") {
    return kPi * render(square_image(2, 1024, settings) +
                        "objects: [{shape: plane, material: {albedo: 1}}, " + more_objects +
                        "]\nlights: [" + lights +
                        "]\ncameras: [{position: [0, 0.1, 0], ortho_height: 1e-4}]")
                     .mean_radiance()
                     .x;
  }

  /// `texel(column, row)` fills a map of 64 × 32.
  void write_map(const std::function<float(int, int)>& texel) {
    std::vector<float> values;
    for (int i = 0; i < 64 * 32; ++i) values.push_back(texel(i % 64, i / 64));
    write("sky.exr", encode_exr({values.data(), {64, 32}, 1}));
  }

  /// Under the centre of a parallel square, per unit of its radiance.
  static double under_square(double half_side, double height) {
    const double ratio = half_side / std::hypot(half_side, height);
    return 4 * ratio * std::atan(ratio);
  }
};
TEST_ON_BOTH_DEVICES(Lights);

TEST_P(Lights, SizeSoftensALightWithoutChangingItsPower) {
  for (const double size : {0.0, 0.001, 0.5, 60.0}) {
    EXPECT_NEAR(
        irradiance(fmt::format(
            "{{type: directional, from: [3, 4, 0], irradiance: 2, angular_size: {}}}", size)),
        1.6, 0.005)
        << size;
    EXPECT_NEAR(irradiance(fmt::format(
                    "{{type: point, position: [3, 4, 0], intensity: 50, radius: {}}}", size / 20)),
                1.6, 0.005)
        << size;
  }
}

TEST_P(Lights, ASpotFadesBetweenItsAngles) {
  const auto off_axis = [&](double degrees) {
    return irradiance(
        fmt::format("{{type: spot, position: [0, 2, 0], look_at: [{}, 0, 0], intensity: 4, angle: "
                    "30, softness: 0.5}}",
                    2 * std::tan(degrees * kPi / 180)));
  };
  EXPECT_NEAR(off_axis(14), 1, 1e-4);
  EXPECT_NEAR(off_axis(std::acos((std::cos(kPi / 6) + std::cos(kPi / 12)) / 2) * 180 / kPi), 0.5,
              1e-3);
  EXPECT_EQ(off_axis(31), 0);
}

TEST_P(Lights, AnAreaLightShinesFromOneSide) {
  const std::string light =
      "{type: area, position: [0, 1, 0], size: [3, 3], radiance: 2, look_at: ";
  EXPECT_NEAR(irradiance(light + "[0, 0, 0]}"), 2 * under_square(1.5, 1), 0.01);
  EXPECT_EQ(irradiance(light + "[0, 5, 0]}"), 0);
}

TEST_P(Lights, EmissiveSurfacesLightTheScene) {
  write_png("half.png", 2, {255, 255, 255, 255, 0, 0, 0, 255});
  const std::string square =
      "{shape: plane, scale: [1.5, 7, 1.5], translate: [0, 1, 0], material: {albedo: 0, emission: ";
  EXPECT_NEAR(irradiance("", square + "2}}"), 2 * under_square(1.5, 1), 0.01);
  EXPECT_NEAR(irradiance("", square + "2}}", "shadows: false"), 2 * under_square(1.5, 1), 0.01);
  EXPECT_NEAR(irradiance("", square + "half.png}}"), under_square(1.5, 1) / 2, 0.01);
  // A sphere hides its own far side.
  for (const char* shadows : {"shadows: true", "shadows: false"}) {
    EXPECT_NEAR(
        irradiance("", "{shape: sphere, translate: [0, 2, 0], material: {albedo: 0, emission: 1}}",
                   shadows),
        kPi / 4, 0.01);
  }
}

TEST_P(Lights, AnEnvironmentBrighterThanAHalfStaysFiniteAndRight) {
  // One texel, just above 45 degrees of elevation.
  write_map([](int column, int row) { return column == 5 && row == 7 ? 1e6F : 0.0F; });
  const double polar = 7.5 / 32 * kPi;
  const double expected = 1e6 * (2 * kPi / 64) * (kPi / 32) * std::sin(polar) * std::cos(polar);
  EXPECT_NEAR(irradiance("{type: environment, map: sky.exr}"), expected, 0.01 * expected);
  EXPECT_NEAR(irradiance("{type: environment, map: sky.exr}", "", "precision: f16"), expected,
              0.01 * expected);
}

TEST_P(Lights, TheBackgroundShowsTheMapAsItIsTurned) {
  write_map([](int column, int row) { return static_cast<float>(column + 100 * row); });
  const auto towards = [&](const std::string& direction, const std::string& rotate) {
    return render(fmt::format(
                      "image: {{width: 1, height: 1, background: environment}}\nrender: {{samples: "
                      "1}}\nobjects: []\n"
                      "lights: [{{type: environment, map: sky.exr, radiance: 2, rotate: {}}}]\n"
                      "cameras: [{{position: [0, 0, 0], look_at: {}}}]",
                      rotate, direction))
               .radiance({0, 0})
               .x /
           2;
  };
  EXPECT_NEAR(towards("[0, 0, 1]", "0"), 31.5 + 1550, 0.01);
  EXPECT_NEAR(towards("[1, 1, 0]", "0"), 15.5 + 750, 0.01);
  EXPECT_NEAR(towards("[1, 0, 0]", "90"), 31.5 + 1550, 0.01);
}

TEST_P(Lights, OddEnvironmentsGiveARightPictureOrAnError) {
  const std::string light = "{type: environment, map: sky.exr}";
  write_map([](int /*column*/, int /*row*/) { return 0.0F; });
  EXPECT_EQ(irradiance(light), 0);
  write_map([](int /*column*/, int row) { return row < 20 ? 1.0F : -5.0F; });
  EXPECT_NEAR(irradiance(light), kPi, 0.02);
  write_map([](int column, int row) { return column == 3 && row == 4 ? NAN : 1.0F; });
  EXPECT_THAT(input_error_of([&] { irradiance(light); }),
              HasSubstr("sky.exr: the texel at column 3, row 4 is NaN"));
}

TEST_P(Lights, ToneMapsAndExposureChangeOnlyRgb) {
  const auto shown = [&](const std::string& settings, double radiance) {
    const Picture picture =
        render(fmt::format("image: {{width: 1, height: 1, {}}}\nobjects: [{{shape: plane, "
                           "material: {{albedo: 0, emission: {}}}}}]\n"
                           "cameras: [{{elevation: 90}}]",
                           settings, radiance));
    EXPECT_NEAR(picture.radiance({0, 0}).x, radiance, 1e-6 * radiance);
    return srgb_to_linear(static_cast<float>(picture.rgb({0, 0}).y) / 255);
  };
  EXPECT_NEAR(shown("exposure: 2", 0.1), 0.4, 0.004);
  EXPECT_NEAR(shown("tonemap: neutral", 0.5), 0.46, 0.004);
  EXPECT_NEAR(shown("tonemap: neutral", 2.04), 1 - 0.24 * 0.24 / 1.48, 0.006);
  // Middle grey comes out near a tenth under ACES, and half way up the display's range under AgX.
  EXPECT_NEAR(shown("tonemap: aces", 0.18), 0.105, 0.004);
  EXPECT_NEAR(shown("tonemap: agx", 0.18), std::pow(0.5, 2.2), 0.006);
  for (const std::string map : {"neutral", "aces", "agx"}) {
    EXPECT_LT(shown("tonemap: " + map, 0), 0.001);
    EXPECT_GT(shown("tonemap: " + map, 1e14), 0.98);
  }
}

}  // namespace
}  // namespace shadekiln
