#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <meshoptimizer.h>

#include "host/assets/formats/mesh_file.h"
#include "tests/support/gltf_builder.h"

namespace shadekiln {
namespace {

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

TEST_F(GltfGeometry, PrimitivesTakeOnlyTheSharedVerticesThatTheyUse) {
  std::vector<float> positions;
  for (int i = 0; i < 100; ++i)
    positions.insert(positions.end(), {static_cast<float>(i), static_cast<float>(i % 2), 0});
  Json shared{{"attributes", {{"POSITION", file.floats("VEC3", positions)}}}};
  // A sparse value and a morph target both move vertex 52; the sparse one also moves an unused one.
  file.root["accessors"].back()["sparse"] = {
      {"count", 2},
      {"indices",
       {{"bufferView", file.view(std::vector<uint8_t>{30, 52})}, {"componentType", 5121}}},
      {"values", {{"bufferView", file.view(std::vector<float>{0, 0, 99, 52, 0, 3})}}}};
  std::vector<float> moves(300);
  moves[3 * 52 + 2] = 1;
  shared["targets"] = {{{"POSITION", file.floats("VEC3", moves)}}};
  file.root["meshes"][0] = {{"weights", {1}}, {"primitives", {shared, shared}}};
  file.root["meshes"][0]["primitives"][0]["indices"] =
      file.accessor<uint8_t>("SCALAR", 5121, {12, 10, 11});
  file.root["meshes"][0]["primitives"][1]["indices"] =
      file.accessor<uint8_t>("SCALAR", 5121, {50, 52, 51});
  expect_box({10, 0, 0}, {52, 1, 4});
  EXPECT_EQ(read_mesh_file({path("a.glb")}).positions.size(), 6);
}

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
}

TEST_F(GltfGeometry, PointsAndLinesAreCountedApartFromTriangles) {
  file.primitive()["attributes"].erase("TEXCOORD_0");
  Json strokes = file.primitive();
  strokes.erase("indices");
  file.root["meshes"][0]["primitives"].push_back(strokes);
  using Counts = std::array<size_t, 3>;
  for (const auto& [mode, counts] :
       std::map<int, Counts>{{0, {4, 0, 2}}, {1, {0, 2, 2}}, {2, {0, 4, 2}}, {3, {0, 3, 2}}}) {
    file.root["meshes"][0]["primitives"][1]["mode"] = mode;
    const StrokeSummary parts = load().as_in_file();
    EXPECT_EQ((Counts{parts.points, parts.lines, parts.other_triangles}), counts) << mode;
    EXPECT_EQ(parts.high, Vec3d(1, 1, 0));
    EXPECT_TRUE(load().tangents.empty());
  }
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

}  // namespace
}  // namespace shadekiln
