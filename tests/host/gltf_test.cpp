#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <meshoptimizer.h>
#include <webp/encode.h>

#include "host/assets/mesh.h"
#include "tests/support/gltf_builder.h"

namespace shadekiln {
namespace {

const std::vector<uint8_t> kRedGreenBlueWhite{255, 0, 0,   255, 0,   255, 0,   255,
                                              0,   0, 255, 255, 255, 255, 255, 255};

class GltfGeometry : public ScratchTest {
 protected:
  Mesh load() { return load_mesh({write("a.glb", file.glb()), path("")}, NormalMode::kAuto); }

  void expect_box(const Vec3d& low, const Vec3d& high, size_t triangles = 2) {
    const Mesh mesh = load();
    EXPECT_EQ(mesh.triangles.size(), triangles);
    EXPECT_TRUE(is_near(mesh.extent.low, low, 1e-3));
    EXPECT_TRUE(is_near(mesh.extent.high, high, 1e-3));
  }

  void expect_facing(const Vec3d& direction) {
    const Mesh mesh = load();
    for (const Triangle& t : mesh.triangles) {
      const Vec3f a = mesh.vertices[t.a].position;
      EXPECT_TRUE(
          is_near(unit(cross(mesh.vertices[t.b].position - a, mesh.vertices[t.c].position - a)),
                  direction, 1e-6));
    }
  }

  std::string error() {
    return input_error_of([&] { load(); });
  }

  GltfBuilder file;
};

TEST_F(GltfGeometry, NodesComposeAndOnlyTheDefaultSceneCounts) {
  file.root["nodes"] = Json::parse(R"([{"mesh": 0, "translation": [50, 0, 0]},
    {"children": [2], "translation": [0, 0, 5], "rotation": [0, 0, 0.7071068, 0.7071068]},
    {"mesh": 0, "matrix": [2,0,0,0, 0,1,0,0, 0,0,1,0, 3,0,0,1]}])");
  file.root["scenes"].push_back({{"nodes", {1}}});
  file.root["scene"] = 1;
  expect_box({-1, 1, 5}, {1, 5, 5});
}

TEST_F(GltfGeometry, ANegativeScaleKeepsTheFront) {
  file.root["nodes"][0]["scale"] = {-1, 1, 1};
  expect_facing({0, 0, 1});
  file.root["nodes"][0]["scale"] = {1, 1, -1};
  expect_facing({0, 0, -1});
}

TEST_F(GltfGeometry, StripsFansAndListsWithoutIndices) {
  file.primitive().erase("indices");
  expect_box({-1, -1, 0}, {1, 1, 0}, 1);
  file.primitive()["mode"] = 6;
  expect_facing({0, 0, 1});
  file.primitive()["mode"] = 5;
  file.primitive()["indices"] = file.accessor<uint8_t>("SCALAR", 5121, {0, 1, 3, 2});
  expect_facing({0, 0, 1});
  Json lines = file.primitive();
  lines["mode"] = 1;
  file.root["meshes"][0]["primitives"].push_back(lines);
  EXPECT_THAT(load().extras.ignored, testing::ElementsAre("points and lines"));
}

TEST_F(GltfGeometry, InterleavedQuantisedAndSparseAccessors) {
  const size_t positions = file.accessor<int16_t>(
      "VEC3", 5122, {9, -32768, 0, 0, 9, 32767, 0, 0, 9, 0, 16384, 0, 9, 0, 0, 0}, true);
  file.root["bufferViews"].back()["byteStride"] = 8;
  file.root["accessors"][positions].update({{"byteOffset", 2}, {"count", 4}});
  file.set("POSITION", positions);
  expect_box({-1, 0, 0}, {1, 0.5, 0});
  const size_t places = file.view<uint8_t>({3});
  const size_t values = file.view<int16_t>({0, 0, -32767});
  file.root["accessors"][positions]["sparse"] = {
      {"count", 1},
      {"indices", {{"bufferView", places}, {"componentType", 5121}}},
      {"values", {{"bufferView", values}}}};
  expect_box({-1, 0, -1}, {1, 0.5, 0});
}

TEST_F(GltfGeometry, InstancesMorphsAndSkinsTakeTheirDefaultPose) {
  const size_t shifts = file.floats("VEC3", {0, 0, 0, 0, 0, 3, 4, 0, 0});
  file.root["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["TRANSLATION"] =
      shifts;
  expect_box({-1, -1, 0}, {5, 1, 3}, 6);
  file.root["nodes"][0].erase("extensions");

  const size_t target = file.floats("VEC3", {0, 0, 4, 0, 0, 0, 0, 0, 0, 0, 0, 0});
  file.primitive()["targets"] = {{{"POSITION", target}}};
  file.root["meshes"][0]["weights"] = {0.25};
  expect_box({-1, -1, 0}, {1, 1, 1});
  file.root["nodes"][0]["weights"] = {0.5};
  expect_box({-1, -1, 0}, {1, 1, 2});

  // The mesh's own node does not move it.
  file.root["nodes"][0].update({{"skin", 0}, {"translation", {100, 0, 0}}});
  file.add("nodes", {{"translation", {0, 8, 0}}});
  file.add("nodes", Json::object());
  const size_t unbind = file.floats("MAT4", {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -2, 0, 1,
                                             1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0,  0, 1});
  file.add("skins", {{"joints", {1, 2}}, {"inverseBindMatrices", unbind}});
  file.set("JOINTS_0",
           file.accessor<uint8_t>("VEC4", 5121, {0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0}));
  file.set("WEIGHTS_0",
           file.floats("VEC4", {0.5, 0.5, 0, 0, 0.5, 0.5, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0}));
  expect_box({-1, 2, 0}, {1, 7, 2});
}

TEST_F(GltfGeometry, DracoAndMeshopt) {
  const std::vector<Vec3f> corners{{0, 0, 0}, {2, 0, 0}, {0, 3, 0}, {0, 0, 4}};
  std::vector<uint8_t> packed(meshopt_encodeVertexBufferBound(4, 12));
  packed.resize(meshopt_encodeVertexBuffer(packed.data(), packed.size(), corners.data(), 4, 12));
  const size_t view = file.view(packed);
  Json compressed = file.root["bufferViews"][view];
  compressed.update({{"count", 4}, {"byteStride", 12}, {"mode", "ATTRIBUTES"}});
  file.root["bufferViews"][0] = {
      {"buffer", 1}, {"byteLength", 48}, {"extensions", {{"EXT_meshopt_compression", compressed}}}};
  expect_box(Vec3d(0), {2, 3, 4});

  draco::TriangleSoupMeshBuilder soup;
  soup.Start(1);
  soup.SetAttributeValuesForFace(
      soup.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32),
      draco::FaceIndex(0), corners.data(), &corners[1], &corners[2]);
  draco::EncoderBuffer encoded;
  ASSERT_TRUE(draco::Encoder().EncodeMeshToBuffer(*soup.Finalize(), &encoded).ok());
  const size_t bytes = file.view({encoded.data(), encoded.size()});
  file.primitive()["attributes"].erase("TEXCOORD_0");
  file.primitive()["extensions"]["KHR_draco_mesh_compression"] = {
      {"bufferView", bytes}, {"attributes", {{"POSITION", 0}}}};
  expect_box(Vec3d(0), {2, 3, 0}, 1);
}

TEST_F(GltfGeometry, ExtensionsAreRefusedOrRecordedByName) {
  file.root["extensionsUsed"] = {"KHR_materials_unlit", "KHR_materials_sheen"};
  EXPECT_THAT(load().extras.ignored, testing::ElementsAre("KHR_materials_sheen"));
  file.root["extensionsRequired"] = {"KHR_texture_basisu"};
  EXPECT_THAT(error(), AllOf(HasSubstr("a.glb"), HasSubstr("KHR_texture_basisu")));
}

TEST_F(GltfGeometry, BrokenFilesAreRefusedWithTheirCause) {
  const GltfBuilder sound = file;
  const auto error_with = [&](const char* pointer, const Json& value) {
    file = sound;
    file.root[Json::json_pointer(pointer)] = value;
    return error();
  };
  EXPECT_THAT(error_with("/nodes/0/children", {0}), HasSubstr("cycle"));
  EXPECT_THAT(error_with("/nodes/0/mesh", 7), HasSubstr("meshes has no entry 7"));
  EXPECT_THAT(error_with("/accessors/0/count", 1000), HasSubstr("cut short"));
  EXPECT_THAT(error_with("/accessors/0/count", 3), HasSubstr("index 3 is out of bounds"));
  EXPECT_THAT(error_with("/asset/version", "1.0"), HasSubstr("only version 2"));
  EXPECT_THAT(error_with("/meshes/0/primitives", 5), HasSubstr("not valid glTF"));
  EXPECT_THAT(input_error_of([&] {
                load_mesh({write("cut.glb", sound.glb().substr(0, sound.glb().size() - 9))}, {});
              }),
              HasSubstr("cut short"));
}

TEST_F(GltfGeometry, ColladaAndOffComeThroughAssimp) {
  const Mesh off =
      load_mesh({write("a.off", "OFF\n4 1 0\n0 0 0\n2 0 0\n2 1 0\n0 1 0\n4 0 1 2 3\n")}, {});
  EXPECT_EQ(off.triangles.size(), 2);
  EXPECT_EQ(off.extent.high, Vec3d(2, 1, 0));
  const Mesh collada = load_mesh({"tests/data/triangle.dae"}, {});
  EXPECT_EQ(collada.extent.high, Vec3d(6, 2, 0));
  EXPECT_EQ(collada.materials.at(collada.triangles.at(0).material).values.at("albedo").constant,
            Vec3d(1, 0.5, 0));
  EXPECT_EQ(load_mesh({"tests/data/triangle.fbx"}, {}).extent.high, Vec3d(1, 2, 0));
  EXPECT_THAT(input_error_of([&] { load_mesh({write("bad.fbx", "not a mesh")}, {}); }),
              HasSubstr("bad.fbx"));
}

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
  EXPECT_TRUE(
      is_near(look("lights=[{type: environment}]", "material: {model: lambert}").radiance({4, 4}),
              Vec3d(0.6), 1e-5));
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
