// Damaged copies of sound files must load or be refused. SHADEKILN_FUZZ_ROUNDS makes the run
// longer.
#include <random>

#include "host/assets/worker/loaded_asset.h"
#include "host/base/files.h"
#include "host/base/npy.h"
#include "host/base/text.h"
#include "host/job/job.h"
#include "tests/support/gltf_builder.h"

namespace shadekiln {
namespace {

class Fuzz : public ScratchTest {
 protected:
  /// Any exception but InputError fails the test, and so does any report of a sanitizer.
  static void run(const std::function<std::string()>& damaged,
                  const std::function<void(const std::string&)>& parse) {
    const char* asked = std::getenv("SHADEKILN_FUZZ_ROUNDS");
    const int64_t rounds = parse_integer(asked != nullptr ? asked : "").value_or(300);
    int accepted = 0;
    for (int round = 0; round < rounds; ++round) {
      const std::string bytes = damaged();
      try {
        parse(bytes);
        ++accepted;
      } catch (const InputError& error) {
        ASSERT_NE(std::string(error.what()), "");
      }
    }
    EXPECT_GT(accepted, 0);
    EXPECT_LT(accepted, rounds);
  }

  size_t below(size_t count) { return random_() % count; }

  std::string with_damaged_bytes(std::string bytes) {
    const std::array<std::string, 12> words{
        "-1", "0", "4294967295",       "1e308", "nan", "99999999999999999999", "\n", " ",
        "/",  "{", "\xff\xff\xff\x7f", "1e-320"};
    for (size_t edits = 1 + below(3); edits > 0 && !bytes.empty(); --edits) {
      const size_t place = below(bytes.size());
      switch (below(5)) {
        case 0: bytes[place] = static_cast<char>(random_()); break;
        case 1: bytes[place] = static_cast<char>('0' + below(10)); break;
        case 2: bytes.erase(place, below(8)); break;
        case 3: bytes.insert(place, bytes.substr(below(bytes.size()), below(16))); break;
        default: bytes.replace(place, below(4), words[below(words.size())]);
      }
    }
    return bytes;
  }

  Json with_damaged_values(Json json) {
    static const Json values = Json::parse(
        R"([0, 1, 2, 3, 5, -1, 0.5, 1e-300, 1e300, 65536, 4294967296, 5121, 5126, "VEC4", "MAT4", "", true, null, [], [0], {}, {"each": [1, 2]}, {"uniform": [0, 1]}])");
    for (size_t edits = 1 + below(2); edits > 0; --edits) {
      Json* place = &json;
      while (place->is_structured() && !place->empty() && (place == &json || below(6) > 0))
        place = &*std::next(place->begin(), static_cast<int>(below(place->size())));
      *place = values[below(values.size())];
    }
    return json;
  }

  void load(const std::string& name, const std::string& bytes) {
    load_asset({{write(name, bytes), path("")}});
  }

  void run_on_file(const std::string& name, const std::string& sound) {
    load(name, sound);
    run([&] { return with_damaged_bytes(sound); },
        [&](const std::string& bytes) { load(name, bytes); });
  }

 private:
  std::mt19937 random_{1};  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
};

TEST_F(Fuzz, ObjAndMtl) {
  const std::string obj =
      "mtllib a.mtl\nv 0 0 0 1 0 0\nv 1 0 0\nv 1 1 0\nv 0.5 0.2 0\nvt 0 0\nvt 1 1\nvn 0 0 "
      "1\nusemtl m\nf 1/1/1 2/2/1 -2/1 -1//1\n";
  const std::string mtl =
      "newmtl m\nKd 1 0.5 0\nNs 20\nmap_Kd -s 2 2 -o 1 a.png\nnorm a.png\nKe 1\n";
  write("a.mtl", mtl);
  run_on_file("a.obj", obj);
  run([&] { return with_damaged_bytes(mtl); },
      [&](const std::string& bytes) {
        write("a.mtl", bytes);
        load("a.obj", obj);
      });
}

TEST_F(Fuzz, PlyAndStl) {
  const std::string header =
      " 1.0\nelement vertex 3\nproperty uchar x\nproperty uchar y\nproperty uchar z\nproperty "
      "uchar red\nproperty uchar green\nproperty uchar blue\nelement face 1\nproperty list uchar "
      "uchar vertex_indices\nend_header\n";
  run_on_file("a.ply",
              "ply\nformat ascii" + header + "0 0 0 1 2 3\n1 0 0 1 2 3\n0 1 0 1 2 3\n3 0 1 2\n");
  run_on_file("a.ply", "ply\nformat binary_big_endian" + header +
                           std::string("\0\0\0abc\1\0\0abc\0\1\0abc\3\0\1\2", 22));
  run_on_file("a.stl",
              "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 "
              "0\nendloop\nendfacet\nendsolid a\n");
  const std::array<float, 13> facet{0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0};
  run_on_file("a.stl", std::string(80, 'x') + std::string("\1\0\0\0", 4) +
                           std::string(reinterpret_cast<const char*>(facet.data()), 50));
}

TEST_F(Fuzz, Gltf) {
  GltfBuilder file;
  const Json map = file.texture(1, {1, 2, 3, 4});
  file.material() = {{"normalTexture", map},
                     {"alphaMode", "MASK"},
                     {"extensions",
                      {{"KHR_materials_pbrSpecularGlossiness",
                        {{"diffuseTexture", map}, {"glossinessFactor", 0.5}}}}}};
  file.material()["normalTexture"]["extensions"]["KHR_texture_transform"] = {
      {"rotation", 1}, {"texCoord", 1}, {"scale", {1, 2}}};
  const size_t fours = file.floats("VEC4", {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0});
  for (const char* name : {"NORMAL", "TANGENT", "COLOR_0", "JOINTS_0", "WEIGHTS_0", "TEXCOORD_1"})
    file.set(name, fours);
  file.root["accessors"][fours]["sparse"] = {
      {"count", 1},
      {"indices", {{"bufferView", 2}, {"componentType", 5123}}},
      {"values", {{"bufferView", 4}}}};
  file.primitive()["targets"] = {{{"POSITION", 0}}};
  file.root["nodes"] = Json::parse(
      R"([{"mesh": 0, "weights": [0.5], "skin": 0, "children": [1], "camera": 0, "rotation": [0, 0, 0, 1]},
    {"mesh": 0, "scale": [1, -1, 1], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}}}])");
  file.add("skins", {{"joints", {0, 1}}});
  file.add("cameras", {{"type", "perspective"}, {"perspective", {{"yfov", 1}}}});
  run_on_file("a.glb", file.glb());
  run(
      [&] {
        GltfBuilder copy = file;
        copy.root = with_damaged_values(file.root);
        return copy.gltf();
      },
      [&](const std::string& bytes) { load("a.gltf", bytes); });
}

TEST_F(Fuzz, Npy) {
  const std::string sound = encode_npy("<f4", {2, 6}, std::string(48, '\1'));
  run([&] { return with_damaged_bytes(sound); },
      [](const std::string& bytes) { parse_npy("a.npy", bytes); });
}

TEST_F(Fuzz, Jobs) {
  const std::string sound = R"(variants: 2
image: {width: 8, background: [0, 0.5, 1]}
objects:
  - {shape: cube, rotate: random, scale: {log_uniform: [1, 2]}, material: &m {model: {each: [pbr, ggx]}, roughness: {each: {from: 0, to: 1, steps: 3}, axis: r}}}
  - {shape: {choice: [sphere, knot], per: frame}, material: {choice: [{model: random_walk, preset: marble}, {albedo: {uniform: [[0, 0, 0], 1]}}]}}
lights: [{type: directional, count: 2, from: {cone: [0, 0, 1], max_angle: 30}}, {type: spot, position: [1, 2, 3], intensity: 1e-3}]
cameras: [{sphere: 3, random: true, elevation: [0, 30]}, {orbit: 2}, {position: [0, 0, 1], K: [[8, 0, 4], [0, 8, 4], [0, 0, 1]]}]
split: {train: 0.5, test: 0.5}
sheet: {rows: model, columns: r}
outputs: {rgb: png, depth: {type: png16, scale: 0.001}}
)";
  const auto read = [&](const std::string& text) {
    const Job job(parse_document(text, "job.yaml"), path(""));
    const Variant last = job.variant(job.variant_count() - 1, job.view_count() - 1);
    const Camera camera = last.scene.cameras.at(job.view_count() - 1);
    ASSERT_FALSE(any(isnan(camera.position + camera.axes[0]))) << text;
    ASSERT_EQ(job.key_prefix(last).find('.'), std::string::npos) << text;
  };
  read(sound);
  run([&] { return with_damaged_bytes(sound); }, read);
  const Json tree = to_json(parse_document(sound, ""));
  run([&] { return to_text(with_damaged_values(tree)); }, read);
}

}  // namespace
}  // namespace shadekiln
