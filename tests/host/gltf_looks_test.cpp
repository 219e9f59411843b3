#include <sys/resource.h>
#include <webp/encode.h>

#include "tests/support/gltf_builder.h"

namespace shadekiln {
namespace {

const std::vector<uint8_t> kRedGreenBlueWhite{255, 0, 0,   255, 0,   255, 0,   255,
                                              0,   0, 255, 255, 255, 255, 255, 255};

class GltfLooks : public RenderTest {
 protected:
  /// The square fills the image, lit from the camera.
  Picture look(const std::string& more = "", const std::string& object = "", int samples = 1) {
    write("a.gltf", file.gltf());
    Node job =
        parse_document(square_image(8, samples) + "objects: [{mesh: a.gltf, " + object + R"(}]
lights: [{type: directional, from: [0, 0, 1]}]
cameras: [{ortho_height: 2}]
outputs: {radiance: npy, normal: npy, mask: npy, albedo: npy, roughness: npy, metallic: npy, uv: npy, position: npy, normal_camera: npy})",
                       "job");
    if (!more.empty()) assign(job, more);
    return render(to_text(to_json(job)));
  }

  /// At the top left, top right, bottom left and bottom right.
  static std::vector<Vec3d> quarters(const Picture& picture) {
    return {picture.radiance({1, 1}), picture.radiance({6, 1}), picture.radiance({1, 6}),
            picture.radiance({6, 6})};
  }

  Json& pbr() { return file.material()["pbrMetallicRoughness"]; }

  void set_color_texture(const Json& info) { pbr()["baseColorTexture"] = info; }

  GltfBuilder file;
  const Vec3d red{1, 0, 0};
  const Vec3d green{0, 1, 0};
  const Vec3d blue{0, 0, 1};
  const Vec3d white{1};
};
TEST_WITH_BOTH_METHODS(GltfLooks);

TEST_P(GltfLooks, TexturesHangFromTheirTopLeftAndMultiplyFactorsAndColors) {
  set_color_texture(file.texture(2, kRedGreenBlueWhite));
  EXPECT_THAT(quarters(look()), testing::ElementsAre(red, green, blue, white));
  pbr()["baseColorFactor"] = {0.5, 1, 1, 1};
  file.set("COLOR_0", file.floats("VEC3", {1, 0.25, 1, 1, 0.25, 1, 1, 0.25, 1, 1, 0.25, 1}));
  EXPECT_EQ(look().radiance({6, 6}), Vec3d(0.5, 0.25, 1));
  EXPECT_TRUE(
      is_near(look("", "material: {model: lambert}").radiance({6, 6}), {0.5, 0.25, 1}, 1e-6));
}

TEST_P(GltfLooks, TexturesArriveWholeWhetherOrNotTheyFitTheLoadersArena) {
  const auto flat = [&](int side, const Rgba8& color) {
    std::vector<uint8_t> texels(size_t{4} * side * side);
    for (size_t i = 0; i < texels.size(); ++i) texels[i] = color[static_cast<int>(i % 4)];
    return file.texture(side, texels);
  };
  file.material() = Json::parse(R"({"emissiveFactor": [1, 1, 1]})");
  file.material()["emissiveTexture"] = flat(200, {0, 0, 255, 255});
  set_color_texture(flat(300, {255, 0, 0, 255}));
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  // The arena is no larger than a file may be: so both fit, one does, and none does.
  for (const rlim_t limit : {before.rlim_cur, rlim_t{200'000}, rlim_t{100'000}}) {
    const rlimit lowered{limit, before.rlim_max};
    setrlimit(RLIMIT_FSIZE, &lowered);
    const Picture picture = look("lights=[]");
    setrlimit(RLIMIT_FSIZE, &before);
    EXPECT_TRUE(is_near(picture.radiance({3, 3}), blue, 1e-5)) << limit;
    EXPECT_TRUE(is_near(picture.at<Vec3f>(Output::kAlbedoMap, {3, 3}), red, 1e-5)) << limit;
  }
}

TEST_P(GltfLooks, PointsAndLinesAreThinAndUnlit) {
  // The centres of the pixels (1, 1), (6, 1), (6, 6) and (1, 6).
  const float at = 0.625F;
  file.set("POSITION", file.floats("VEC3", {-at, at, 0, at, at, 0, at, -at, 0, -at, -at, 0}));
  file.primitive().erase("indices");
  pbr()["baseColorFactor"] = {0, 1, 0, 1};
  const auto lit_in_mode = [&](int mode, const std::vector<Vec2i>& pixels) {
    file.primitive()["mode"] = mode;
    const Picture picture = look("lights=[]");
    std::string lit;
    for (const Vec2i& pixel : pixels) lit += picture.radiance(pixel) == green ? '#' : '.';
    return lit;
  };
  const std::vector<Vec2i> sides_and_middle{{3, 1}, {6, 3}, {3, 6}, {1, 3}, {3, 3}};
  EXPECT_EQ(lit_in_mode(0, {{1, 1}, {6, 1}, {6, 6}, {1, 6}, {3, 1}}), "####.");
  EXPECT_EQ(lit_in_mode(1, sides_and_middle), "#.#..");
  EXPECT_EQ(lit_in_mode(2, sides_and_middle), "####.");
  EXPECT_EQ(lit_in_mode(3, sides_and_middle), "###..");
}

TEST_P(GltfLooks, AnOcclusionMapIsDecodedOnlyForLightThatItDims) {
  file.material() = Json::object();
  file.material()["occlusionTexture"] = file.texture(1, {0, 0, 0, 255});
  file.root["bufferViews"].back()["byteLength"] = 40;
  EXPECT_GT(look().radiance({3, 3}).x, 0);
  EXPECT_GT(look("render.bounces=1").radiance({3, 3}).x, 0);
  EXPECT_THAT(input_error_of([&] { look("render={shadows: false, bounces: 1}"); }),
              HasSubstr("image"));
}

TEST_P(GltfLooks, SamplersTransformsAndUvSets) {
  const auto shifted = [&](int wrap) {
    set_color_texture(file.texture(2, kRedGreenBlueWhite, {{"wrapS", wrap}}));
    pbr()["baseColorTexture"]["extensions"]["KHR_texture_transform"]["offset"] = {1, 0};
    return quarters(look());
  };
  EXPECT_THAT(shifted(10497), testing::ElementsAre(red, green, blue, white));
  EXPECT_THAT(shifted(33071), testing::ElementsAre(green, green, white, white));
  EXPECT_THAT(shifted(33648), testing::ElementsAre(green, red, white, blue));

  // The extension's own example: the lower left quarter of the image, turned clockwise.
  set_color_texture(file.texture(2, kRedGreenBlueWhite));
  Json transform{{"offset", {0, 1}}, {"rotation", kPi / 2}, {"scale", {0.5, 0.5}}};
  pbr()["baseColorTexture"]["extensions"]["KHR_texture_transform"] = transform;
  EXPECT_THAT(quarters(look()), testing::Each(blue));
  pbr()["baseColorTexture"]["extensions"]["KHR_texture_transform"].erase("scale");
  EXPECT_THAT(quarters(look()), testing::ElementsAre(blue, red, white, green));

  pbr()["baseColorTexture"].erase("extensions");
  pbr()["baseColorTexture"]["texCoord"] = 1;
  file.set("TEXCOORD_1", file.floats("VEC2", {0, 0, 1, 0, 1, 1, 0, 1}));
  EXPECT_THAT(quarters(look()), testing::ElementsAre(blue, white, red, green));
}

TEST_P(GltfLooks, WebpAndJpegImages) {
  uint8_t* webp = nullptr;
  const size_t size = WebPEncodeLosslessRGBA(kRedGreenBlueWhite.data(), 2, 2, 8, &webp);
  const size_t image = file.add(
      "images",
      {{"uri", "data:image/webp;base64," + encode_base64({reinterpret_cast<char*>(webp), size})}});
  WebPFree(webp);
  set_color_texture(file.texture(1, {0, 0, 0, 255}));
  file.root["textures"][0]["extensions"]["EXT_texture_webp"]["source"] = image;
  EXPECT_THAT(quarters(look()), testing::ElementsAre(red, green, blue, white));

  write("a b.jpg", encode_jpg({kRedGreenBlueWhite.data(), {1, 1}, 4}));
  file.root["images"][image]["uri"] = "a%20b.jpg";
  EXPECT_TRUE(is_near(look().radiance({4, 4}), red, 0.02));
}

TEST_P(GltfLooks, LabelsEqualTheTexels) {
  file.material() = Json::object();
  const Json packed = file.texture(2, {0, 51, 255, 255, 0, 204, 102, 255});
  pbr() = {{"metallicRoughnessTexture", packed},
           {"metallicFactor", 0.5},
           {"baseColorFactor", {0.25, 0.5, 1, 1}}};
  const Picture picture = look("", "translate: [0, 0, -2]");
  EXPECT_FLOAT_EQ(picture.at<float>(Output::kRoughnessMap, {1, 4}), 0.2F);
  EXPECT_FLOAT_EQ(picture.at<float>(Output::kRoughnessMap, {6, 4}), 0.8F);
  EXPECT_FLOAT_EQ(picture.at<float>(Output::kMetallicMap, {6, 4}), 0.2F);
  EXPECT_EQ(picture.at<Vec3f>(Output::kAlbedoMap, {6, 4}), Vec3f(0.25, 0.5, 1));
  EXPECT_TRUE(is_near({picture.at<Vec2f>(Output::kUv, {0, 0}), 0}, {1 / 16.0, 15 / 16.0, 0}, 1e-6));
  EXPECT_TRUE(is_near(picture.at<Vec3f>(Output::kPosition, {0, 0}), {-0.875, 0.875, -2}, 1e-5));
  EXPECT_TRUE(is_near(look("cameras.0.azimuth=30").at<Vec3f>(Output::kNormalCamera, {4, 4}),
                      {-0.5, 0, sqrt(0.75)}, 1e-6));
}

TEST_P(GltfLooks, NormalMapsFollowGivenOrGeneratedTangents) {
  file.material() = Json::object();
  const Json map = file.texture(1, {255, 204, 255, 255});
  file.material()["normalTexture"] = map;
  EXPECT_TRUE(is_near(look().normal({4, 4}), unit(Vec3d(1, 0.6, 1)), 1e-5));
  file.material()["normalTexture"]["scale"] = 0.5;
  file.set("TEXCOORD_0", file.floats("VEC2", {1, 1, 0, 1, 0, 0, 1, 0}));
  EXPECT_TRUE(is_near(look().normal({4, 4}), unit(Vec3d(-0.5, 0.3, 1)), 1e-5));
  file.set("NORMAL", file.floats("VEC3", {0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1}));
  file.set("TANGENT", file.floats("VEC4", {0, 1, 0, -1, 0, 1, 0, -1, 0, 1, 0, -1, 0, 1, 0, -1}));
  EXPECT_TRUE(is_near(look().normal({4, 4}), unit(Vec3d(0.3, 0.5, 1)), 1e-5));
}

TEST_P(GltfLooks, AnOpaqueTextureReachesACutoffOfOne) {
  set_color_texture(file.texture(50, std::vector<uint8_t>(size_t{4} * 50 * 50, 255)));
  const Picture opaque = look("cameras.0.elevation=70", "", 16);
  file.material()["alphaMode"] = "MASK";
  file.material()["alphaCutoff"] = 1;
  EXPECT_TRUE(look("cameras.0.elevation=70", "", 16).images == opaque.images);
}

TEST_P(GltfLooks, MasksAndBlendsShowInColorLabelsAndShadows) {
  set_color_texture(file.texture(2, {255, 255, 255, 64, 255, 255, 255, 191}));
  const auto halves = [](const Picture& picture) {
    Vec3d sums(0);
    for (const Vec2i& pixel : picture.pixels()) sums[pixel.x / 4] += picture.radiance(pixel).x / 32;
    return sums;
  };
  // A white floor, lit through the square and seen from between the two.
  const auto shadow = [&] {
    return look("cameras.0.distance=1",
                "translate: [0, 0, 2]}, {shape: plane, rotate: [90, 0, 0], material: {albedo: 1}",
                128);
  };
  EXPECT_EQ(halves(look()), Vec3d(1, 1, 0));
  file.material()["alphaMode"] = "MASK";
  EXPECT_EQ(halves(look()), Vec3d(0, 1, 0));
  EXPECT_TRUE(is_near(halves(shadow()), {1, 0, 0}, 1e-5));
  file.material()["alphaCutoff"] = 0.8;
  EXPECT_EQ(halves(look()), Vec3d(0));

  file.material()["alphaMode"] = "BLEND";
  const Picture blended = look("", "", 64);
  EXPECT_TRUE(is_near(halves(blended), {0.25, 0.75, 0}, 0.01));
  EXPECT_TRUE(is_near(halves(shadow()), {0.75, 0.25, 0}, 0.02));
  for (const Vec2i& pixel : blended.pixels())
    EXPECT_EQ(blended.at<uint8_t>(Output::kMask, pixel), pixel.x / 4);
  EXPECT_EQ(look().images.at(Output::kMask), blended.images.at(Output::kMask));
}

TEST_P(GltfLooks, TheBackOfASingleSidedSurfaceNeitherShowsNorShadesWhatIsSeenThroughIt) {
  const std::string turned =
      "rotate: [0, 180, 0]}, {shape: plane, rotate: [90, 0, 0], translate: [0, 0, -0.1], material: "
      "{albedo: 0.5}";
  EXPECT_TRUE(is_near(look("", turned).mean_radiance(), Vec3d(0.5), 1e-5));
  EXPECT_TRUE(is_near(look("", "scale: 100, " + turned).mean_radiance(), Vec3d(0.5), 1e-5));
  EXPECT_EQ(
      look("cameras=[{position: [0, 0, -0.05], look_at: [0, 0, -1], ortho_height: 1}]", turned)
          .mean_radiance(),
      Vec3d(0));
  file.material()["doubleSided"] = true;
  EXPECT_EQ(look("", turned).mean_radiance(), white);
}

TEST_P(GltfLooks, EmissionOcclusionAndSpecularGlossiness) {
  file.material() = Json::parse(
      R"({"emissiveFactor": [1, 0.5, 0], "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4}}})");
  EXPECT_EQ(look("lights=[]").radiance({4, 4}), Vec3d(4, 2, 0));

  file.material() = Json::object();
  const Json map = file.texture(1, {51, 0, 0, 255});
  file.material()["occlusionTexture"] = map;
  file.material()["occlusionTexture"]["strength"] = 0.5;
  write("a.gltf", file.gltf());
  // Shadow rays darken creases themselves.
  const std::vector<Picture> evenly_lit = render_all(R"(
image: {width: 8, height: 8}
render: {samples: 1, shadows: {each: [false, true]}}
objects: [{mesh: a.gltf, material: {model: lambert}}]
lights: [{type: environment}]
cameras: [{ortho_height: 2}])");
  EXPECT_TRUE(is_near(evenly_lit.at(0).radiance({4, 4}), Vec3d(0.6), 1e-5));
  EXPECT_TRUE(is_near(evenly_lit.at(1).radiance({4, 4}), white, 1e-5));
  EXPECT_TRUE(is_near(look("", "material: {model: lambert}").radiance({4, 4}), white, 1e-5));

  // A dielectric on the left and gold on the right.
  const Json diffuse = file.texture(2, {255, 0, 0, 255, 0, 0, 0, 255});
  const Json specular = file.texture(2, {56, 56, 56, 51, 255, 188, 0, 204});
  file.material() = {{"extensions",
                      {{"KHR_materials_pbrSpecularGlossiness",
                        {{"diffuseTexture", diffuse}, {"specularGlossinessTexture", specular}}}}}};
  const Picture picture = look();
  EXPECT_TRUE(is_near(picture.at<Vec3f>(Output::kAlbedoMap, {1, 4}), red, 0.01));
  EXPECT_TRUE(is_near(picture.at<Vec3f>(Output::kAlbedoMap, {6, 4}), {1, 0.5, 0}, 0.01));
  EXPECT_NEAR(picture.at<float>(Output::kMetallicMap, {1, 4}), 0, 0.01);
  EXPECT_NEAR(picture.at<float>(Output::kMetallicMap, {6, 4}), 1, 0.01);
  EXPECT_NEAR(picture.at<float>(Output::kRoughnessMap, {6, 4}), 0.2, 0.01);

  // Without a highlight, what `pbr` takes for its own is made up for, as far as white.
  file.material()["extensions"]["KHR_materials_pbrSpecularGlossiness"] = {
      {"diffuseTexture", file.texture(1, {255, 255, 0, 255})},
      {"diffuseFactor", {1, 0.48, 1, 1}},
      {"specularFactor", {0, 0, 0}},
      {"glossinessFactor", 0.25}};
  const Picture matt = look();
  EXPECT_TRUE(is_near(matt.at<Vec3f>(Output::kAlbedoMap, {4, 4}), {1, 0.5, 0}, 1e-5));
  EXPECT_EQ(matt.at<float>(Output::kMetallicMap, {4, 4}), 0);
  EXPECT_EQ(matt.at<float>(Output::kRoughnessMap, {4, 4}), 0.75);
}

TEST_P(GltfLooks, DarkTrianglesOfAnEmissionMapAreLeftOutAndNoLightIsLost) {
  // A sheet of 16 x 16 squares, with a few glowing patches: two of them at the image's edges.
  std::vector<float> positions;
  std::vector<float> uvs;
  for (int i = 0; i < 16 * 16 * 6; ++i) {
    const Vec2f at =
        Vec2f(i / 6 % 16 + (0b010110 >> i % 6 & 1), i / 96 + (0b110100 >> i % 6 & 1)) / 16.0F;
    positions.insert(positions.end(), {2 * at.x - 1, 1, 2 * at.y - 1});
    uvs.insert(uvs.end(), {at.x * 1.3F - 0.2F, at.y * 1.1F});
  }
  std::vector<uint8_t> texels(size_t{4} * 100 * 100, 0);
  for (const int corner : {0, 2095, 4748, 7208}) {
    for (int i = 0; i < 25; ++i) texels[4 * (corner + i / 5 * 100 + i % 5) + corner % 3] = 255;
  }
  file.primitive().erase("indices");
  file.set("POSITION", file.floats("VEC3", positions));
  file.set("TEXCOORD_0", file.floats("VEC2", uvs));
  file.material() = Json::parse(R"({"emissiveFactor": [1, 1, 1], "doubleSided": true})");
  const auto floor_under = [&](int bounces) {
    write("a.gltf", file.gltf());
    return render(square_image(16, 1024, fmt::format("bounces: {}", bounces)) + R"(lights: []
cameras: [{position: [0, 0.5, 0], look_at: [0, 0, 0], up: [0, 0, 1], ortho_height: 2}]
outputs: {radiance: npy}
objects: [{shape: plane, material: {albedo: 1}}, {mesh: a.gltf, material: {model: lambert, albedo: 0}}])")
        .mean_radiance();
  };
  for (const int wrap : {10497, 33071, 33648}) {
    file.material()["emissiveTexture"] =
        file.texture(100, texels, {{"wrapS", wrap}, {"wrapT", wrap}});
    // Each of the sheet's points lights the floor by its form factor to that square.
    const auto texel_of = [&](double coordinate) {
      const double folded = wrap == 10497   ? coordinate - std::floor(coordinate)
                            : wrap == 33071 ? coordinate
                                            : 1 - std::abs(1 - std::abs(coordinate));
      return clamp(static_cast<int>(folded * 100), 0, 99);
    };
    const auto to_corner = [](double x, double y) {
      return (x / std::hypot(1, x) * std::atan(y / std::hypot(1, x)) +
              y / std::hypot(1, y) * std::atan(x / std::hypot(1, y))) /
             (2 * kPi);
    };
    constexpr int kAcross = 260;
    constexpr int kDown = 220;
    Vec3d expected(0);
    for (int i = 0; i < kAcross * kDown; ++i) {
      const int row = i / kAcross;
      const Vec2d at((i % kAcross + 0.5) / kAcross, (row + 0.5) / kDown);
      const uint8_t* texel =
          &texels[size_t{4} * (texel_of(at.y * 1.1) * 100 + texel_of(at.x * 1.3 - 0.2))];
      for (const double x : {2 * at.x, 2 - 2 * at.x}) {
        for (const double y : {2 * at.y, 2 - 2 * at.y})
          expected +=
              Vec3d(texel[0], texel[1], texel[2]) * (to_corner(x, y) / 255 / kAcross / kDown);
      }
    }
    for (const int bounces : {0, 1})
      EXPECT_TRUE(is_near(floor_under(bounces), expected, 0, 0.05)) << wrap << " " << bounces;
  }
}

TEST_P(GltfLooks, TransmissionBecomesGlassThatAbsorbsAlikeAtAnyScale) {
  file.material() = Json::parse(
      R"({"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0, "baseColorFactor": [1, 1, 0.5, 1]}, "extensions": {
    "KHR_materials_transmission": {"transmissionFactor": 1}, "KHR_materials_ior": {"ior": 1.01},
    "KHR_materials_volume": {"attenuationColor": [0.5, 1, 1], "attenuationDistance": 0.5}}})");
  file.root["scenes"][0]["nodes"].push_back(
      file.add("nodes", {{"mesh", 0}, {"scale", {1, 1, -1}}, {"translation", {0, 0, -1}}}));
  write("a.gltf", file.gltf());
  for (const Picture& picture :
       render_all(square_image(4, 4, "bounces: 4") +
                  "objects: [{mesh: a.gltf, scale: {each: [1, 10]}}]\nlights: [{type: "
                  "environment}]\ncameras: [{ortho_height: 1}]"))
    EXPECT_TRUE(is_near(picture.mean_radiance(), {0.25, 1, 0.25}, 1e-3));
}

TEST_P(GltfLooks, TheFilesCamerasAndLightsComeOnRequest) {
  file.material() = Json::object();
  file.root["cameras"] = Json::parse(R"([{"type": "perspective", "perspective": {"yfov": 0.5}}])");
  file.root["extensions"] = Json::parse(
      R"({"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 8, "color": [1, 0.5, 0]}]}})");
  file.root["scenes"][0]["nodes"].push_back(file.add(
      "nodes",
      Json::parse(
          R"({"camera": 0, "translation": [0, 0, 2], "extensions": {"KHR_lights_punctual": {"light": 0}}})")));
  write("a.gltf", file.gltf());
  const std::string job = square_image(9) +
                          "objects: [{mesh: a.gltf, scale: 3, rotate: [0, 90, 0], material: "
                          "{model: lambert}}]\nlights: [{type: asset}]\n";
  const Picture picture = render(job + "cameras: [{asset: 0}]");
  EXPECT_TRUE(is_near(picture.camera.position, {6, 0, 0}, 1e-9));
  EXPECT_NEAR(picture.camera.lens.focal.y, 4.5 / std::tan(0.25), 1e-9);
  EXPECT_TRUE(is_near(picture.radiance({4, 4}), Vec3d(2, 1, 0) / kPi, 1e-5));
  EXPECT_THAT(input_error_of([&] { render(job + "cameras: [{asset: 1}]"); }),
              HasSubstr("camera 1"));
}

TEST_P(GltfLooks, NormalisingPutsOneBoxAroundAllTheRoots) {
  file.root["scenes"][0]["nodes"].push_back(
      file.add("nodes", {{"mesh", 0}, {"translation", {6, 0, 0}}}));
  const Picture picture = look("", "normalize: true");
  for (int x = 0; x < 8; ++x) EXPECT_EQ(picture.radiance({x, 4}).x, x < 2 || x > 5 ? 1 : 0) << x;
}

}  // namespace
}  // namespace shadekiln
