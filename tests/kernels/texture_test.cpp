#include "host/image/image_codecs.h"
#include "kernels/math/random.h"
#include "tests/support/rendering.h"

namespace shadekiln {
namespace {

class Textures : public RenderTest {
 protected:
  /// The plane fills the image, upright, and a Lambert surface shows its albedo.
  Picture from_above(int side, const std::string& material) {
    return render(square_image(side) + "objects: [{shape: plane, material: " + material + "}]\n" +
                  "lights: [{type: directional, from: [0, 1, 0]}]\ncameras: [{elevation: 90, "
                  "ortho_height: 2}]");
  }

  void write_checks(int side) {
    std::vector<uint8_t> rgba;
    for (int i = 0; i < side * side; ++i) {
      const uint8_t level = (i % side + i / side) % 2 == 0 ? 255 : 0;
      rgba.insert(rgba.end(), {level, level, level, 255});
    }
    write_png("checks.png", side, rgba);
  }
};
TEST_ON_BOTH_DEVICES(Textures);

TEST_P(Textures, ShowUprightAndKeepTheirBytes) {
  write_png("t.png", 2, {255, 0, 0, 255, 0, 128, 0, 255, 0, 0, 7, 255, 200, 100, 50, 255});
  const Picture picture = from_above(2, "{albedo: t.png}");
  EXPECT_EQ(picture.rgb({0, 0}), Rgba8(255, 0, 0, 255));
  EXPECT_EQ(picture.rgb({1, 0}), Rgba8(0, 128, 0, 255));
  EXPECT_EQ(picture.rgb({0, 1}), Rgba8(0, 0, 7, 255));
  EXPECT_EQ(picture.rgb({1, 1}), Rgba8(200, 100, 50, 255));
  EXPECT_EQ(from_above(2, "{albedo: {texture: t.png, flip_v: true}}").rgb({0, 1}),
            Rgba8(255, 0, 0, 255));
  EXPECT_EQ(from_above(4, "{albedo: {texture: t.png, uv_scale: 2}}").rgb({3, 2}),
            Rgba8(0, 128, 0, 255));
}

TEST_P(Textures, DecodeEverySrgbByte) {
  std::vector<uint8_t> rgba;
  for (int byte = 0; byte < 256; ++byte) rgba.insert(rgba.end(), 4, byte);
  write_png("t.png", 16, rgba);
  const Picture picture = from_above(16, "{albedo: t.png}");
  for (const Vec2i& pixel : picture.pixels()) {
    const double encoded = (pixel.y * 16 + pixel.x) / 255.0;
    const double linear =
        encoded <= 0.04045 ? encoded / 12.92 : std::pow((encoded + 0.055) / 1.055, 2.4);
    ASSERT_TRUE(is_near(picture.radiance(pixel), Vec3d(linear), 1e-6)) << encoded;
  }
}

TEST_P(Textures, AreFilteredAcrossASeamAsAnywhereElse) {
  // A tile that repeats twice along each axis, and one image of those four.
  const auto write_tiles = [&](int side) {
    std::vector<uint8_t> rgba;
    for (int i = 0; i < 4 * side * side; ++i)
      rgba.push_back(hash(i / 4 / side % 16, i % (4 * 16)) % 256);
    write_png("t.png", side, rgba);
  };
  const auto slanted = [&](int repeats) {
    return render(square_image(24) + fmt::format(R"(
objects: [{{shape: plane, material: {{albedo: {{texture: t.png, uv_scale: {}}}}}}}]
lights: [{{type: directional, from: [0, 1, 0]}}]
cameras: [{{azimuth: 30, elevation: 20}}])",
                                                 repeats));
  };
  write_tiles(16);
  const Picture repeated = slanted(2);
  write_tiles(32);
  const Picture whole = slanted(1);
  for (const Vec2i& pixel : whole.pixels())
    ASSERT_TRUE(is_near(repeated.radiance(pixel), whole.radiance(pixel), 1e-5));
}

TEST_P(Textures, GiveTheSameValuesTogetherAsOneByOne) {
  for (const char name : std::string_view("abcdes")) {
    const int side = name == 's' ? 20 : 48;
    std::vector<uint8_t> rgba(size_t{4} * side * side);
    for (uint32_t i = 0; i < rgba.size(); ++i) rgba[i] = 96 + hash(name, i) % 160;
    write_png(fmt::format("{}.png", name), side, rgba);
  }
  // Each @ is a place for more keys.
  for (
      const std::string maps : {
          // More than a set holds
          R"(albedo: {texture: a.png@}, roughness: {texture: b.png, channel: g@}, occlusion: {texture: c.png@},
              metallic: {texture: b.png, channel: b@}, emission: {texture: d.png@}, normal_map: {texture: e.png@})",
          // The alpha of an image that is in the set, after its colour and before it
          "albedo: {texture: a.png@}, roughness: {texture: b.png@}, metallic: {texture: b.png, "
          "channel: a@}",
          "albedo: {texture: a.png@}, roughness: {texture: b.png, channel: a@}, metallic: "
          "{texture: b.png@}",
          // Others that are left out of it: by their size, and by their placing
          "albedo: s.png, roughness: {texture: a.png@}, metallic: {texture: b.png@}, normal_map: "
          "{texture: c.png@}",
          "albedo: {texture: a.png@}, roughness: {texture: b.png@}, metallic: {texture: b.png, "
          "uv_scale: 2}",
          // One image alone
          "roughness: {texture: a.png@}, metallic: {texture: a.png, channel: g@}",
      }) {
    for (const char* light : {"{type: directional, from: [0, 1, -1]}", "{type: environment}"}) {
      // Maps whose placing differs at all share nothing.
      const auto scaled_in_steps_of = [&](double step) {
        std::string keys = maps;
        for (int i = 1; keys.find('@') != std::string::npos; ++i)
          keys.replace(keys.find('@'), 1, fmt::format(", uv_scale: {}", 1 + i * step));
        return render(square_image(24) + fmt::format(R"(
objects: [{{shape: plane, material: {{model: pbr, {}}}}}]
lights: [{}]
cameras: [{{azimuth: 30, elevation: 20}}])",
                                                     keys, light));
      };
      const Picture together = scaled_in_steps_of(0);
      const Picture one_by_one = scaled_in_steps_of(0x1p-23);
      for (const Vec2i& pixel : together.pixels())
        ASSERT_TRUE(is_near(together.radiance(pixel), one_by_one.radiance(pixel), 1e-4)) << maps;
    }
  }
}

TEST_P(Textures, ANormalMapNeverTurnsMetalBlack) {
  // Ridges whose sides lean by up to 60°, so that many face away from the camera.
  std::vector<uint8_t> rgba;
  for (uint32_t i = 0; i < 16 * 16; ++i) {
    const Vec2d lean =
        on_circle(0.866 * to_unit_interval(hash(1, i)), double{to_unit_interval(hash(2, i))});
    for (const double value : {lean.x, lean.y, std::sqrt(1 - dot(lean, lean)), 1.0})
      rgba.push_back(static_cast<uint8_t>(std::lround(127.5 * (value + 1))));
  }
  write_png("ridges.png", 16, rgba);
  for (const char* render_keys : {"bounces: 0", "bounces: 4", "bounces: 4, estimator: fast"}) {
    const auto with = [&](const char* map) {
      return render(square_image(32, 64, render_keys) + fmt::format(R"(
objects: [{{shape: sphere, material: {{model: pbr, albedo: 1, metallic: 1, roughness: 0.1{}}}}}]
lights: [{{type: environment}}]
cameras: [{{azimuth: 30, elevation: 20}}])",
                                                                    map));
    };
    const Picture plain = with("");
    const Picture mapped = with(", normal_map: ridges.png");
    for (const Vec2i& pixel : plain.pixels())
      ASSERT_GE(mapped.radiance(pixel).x, plain.radiance(pixel).x / 2) << render_keys;
  }
}

TEST_P(Textures, TakeAChannelAColourSpaceAndATint) {
  write_png("t.png", 1, {51, 102, 153, 204});
  const auto albedo = [&](const std::string& options) {
    return from_above(1, "{albedo: {texture: t.png, color_space: linear, " + options + "}}")
        .radiance({0, 0});
  };
  EXPECT_TRUE(is_near(albedo("tint: [1, 0.5, 10]"), {0.2, 0.2, 1}, 1e-6));
  EXPECT_TRUE(is_near(albedo("channel: g"), Vec3d(0.4), 1e-6));
  EXPECT_TRUE(is_near(albedo("channel: 3"), Vec3d(0.8), 1e-6));
}

TEST_P(Textures, OnNumbersAreLinear) {
  write_png("t.png", 1, {51, 102, 153, 255});
  const Picture mapped =
      from_above(1, "{model: pbr, roughness: t.png, metallic: {texture: t.png, channel: b}}");
  const Picture constant = from_above(1, "{model: pbr, roughness: 0.2, metallic: 0.6}");
  EXPECT_TRUE(is_near(mapped.radiance({0, 0}), constant.radiance({0, 0}), 0, 1e-5));
}

TEST_P(Textures, KeepSixteenBitsAndFloats) {
  const std::array<uint16_t, 3> deep{1, 30000, 65535};
  write("deep.png", encode_png(ImageView<uint16_t>{deep.data(), {1, 1}, 3}));
  EXPECT_TRUE(
      is_near(from_above(1, "{albedo: {texture: deep.png, color_space: linear}}").radiance({0, 0}),
              Vec3d(1, 30000, 65535) / 65535.0, 0, 1e-5));
  const std::array<float, 3> bright{0.5F, 3, 100'000};
  write("bright.exr", encode_exr({bright.data(), {1, 1}, 3}));
  EXPECT_TRUE(is_near(from_above(1, "{albedo: 0, emission: bright.exr}").radiance({0, 0}),
                      {0.5, 3, 100'000}, 0, 1e-6));
}

TEST_P(Textures, AverageInLinearLightWhenMinified) {
  for (const int side : {256, 250, 101}) {
    write_checks(side);
    const Picture picture = from_above(7, "{albedo: checks.png}");
    for (const Vec2i& pixel : picture.pixels())
      ASSERT_TRUE(is_near(picture.radiance(pixel), Vec3d(0.5), 0.006)) << side;
  }
}

TEST_P(Textures, StaySharpAcrossAGrazingView) {
  // Stripes that run away from the camera are four pixels wide, however foreshortened the plane is.
  std::vector<uint8_t> rgba;
  for (int i = 0; i < 64 * 64; ++i) rgba.insert(rgba.end(), 4, i / 4 % 2 == 0 ? 255 : 0);
  write_png("stripes.png", 64, rgba);
  const Picture picture = render(square_image(64) + R"(
objects: [{shape: plane, material: {albedo: stripes.png}}]
lights: [{type: directional, from: [0, 1, 0]}]
cameras: [{elevation: 10, ortho_height: 2}])");
  EXPECT_NEAR(picture.radiance({33, 32}).x, 1, 1e-3);
  EXPECT_NEAR(picture.radiance({37, 32}).x, 0, 1e-3);
}

TEST_P(Textures, AreInterpolatedInPerspective) {
  std::vector<float> ramp;
  for (int row = 0; row < 512; ++row) ramp.push_back((static_cast<float>(row) + 0.5F) / 512);
  write("ramp.exr", encode_exr({ramp.data(), {1, 512}, 1}));
  const Picture picture = render(square_image(64) + R"(
objects: [{shape: plane, material: {albedo: 0, emission: ramp.exr}}]
cameras: [{position: [0, 0.5, 1.2], fov_y: 70}])");
  int checked = 0;
  for (const Vec2i& pixel : picture.pixels()) {
    const Vec3d point = picture.back_project(pixel, picture.depth_of_floor(pixel));
    if (picture.instance(pixel) == 0 || std::abs(point.z) > 0.7) continue;
    ASSERT_NEAR(picture.radiance(pixel).x, (point.z + 1) / 2, 1e-4);
    ++checked;
  }
  EXPECT_GT(checked, 1000);
}

TEST_P(Textures, NormalMapsTiltTheNormal) {
  write_png("n.png", 1, {204, 153, 255, 255});
  // Red leans towards +u, which is +x, and green towards +v, which is -z.
  EXPECT_TRUE(is_near(from_above(1, "{normal_map: n.png}").normal({0, 0}),
                      unit(Vec3d(0.6, 1, -0.2)), 1e-5));
}

TEST_P(Textures, NeedTextureCoordinates) {
  write_checks(2);
  write("bare.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  EXPECT_THAT(input_error_of(
                  [&] { render("objects: [{mesh: bare.obj, material: {albedo: checks.png}}]"); }),
              HasSubstr("bare.obj has no texture coordinates"));
}

}  // namespace
}  // namespace shadekiln
