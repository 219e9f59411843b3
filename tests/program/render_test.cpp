#include <set>

#include "host/base/files.h"
#include "host/base/npy.h"
#include "host/image/image.h"
#include "tests/support/program.h"
#include "tests/support/rendering.h"

namespace shadekiln {
namespace {

constexpr const char* kTetrahedron =
    "v 0 0 0\nv 5 0 0\nv 0 5 0\nv 0 0 5\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

class RenderCommand : public ProgramTest {
 protected:
  RenderCommand() {
    write("job.yaml",
          "image: {width: 24, height: 16}\nobjects: [{shape: {each: [cube, cone]}, scale: 0.6, id: "
          "300}]\n"
          "cameras: [{orbit: 3, elevation: 20}]\noutputs: {rgb: png, depth: npy}\n");
  }

  /// Renders job.yaml with one output, and returns the first frame's file.
  fs::path only_output(const std::string& output, const std::string& type) {
    const std::string folder = output + type;
    EXPECT_EQ(shadekiln(fmt::format("render job.yaml -o {} --set 'outputs={{{}: {}}}'", folder,
                                    output, type))
                  .status,
              0);
    return path(folder) / manifest(folder).at(0)["files"][output].get<std::string>();
  }

  /// Checks a file against the same output as npy, both scaled by `decode`.
  void expect_same_image(const std::string& output, const std::string& type, double tolerance,
                         const std::function<double(double)>& decode) {
    const NpyArray expected = read_npy(only_output(output, "npy"));
    const Image image = read_image(only_output(output, type));
    ASSERT_EQ(Vec2i(expected.shape[1], expected.shape[0]), image.size);
    const int channels = expected.shape.size() == 3 ? 3 : 1;
    for (int i = 0; i < std::ssize(expected.values); ++i) {
      const Vec4f texel = image.at(i / channels % 24, i / channels / 24);
      ASSERT_NEAR(Vec3f(texel) == Vec3f(0) ? 0 : decode(texel[i % channels]), expected.values[i],
                  tolerance)
          << output << " " << type;
    }
    EXPECT_GT(*std::ranges::max_element(expected.values), 0.1);
  }
};

TEST_F(RenderCommand, AMeshAloneGivesWellLitWellFramedViews) {
  write("my mesh.v2.obj", kTetrahedron);
  const Outcome outcome = shadekiln("render 'my mesh.v2.obj' -o out --size 32 --json");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.json()["frames"], 24);
  EXPECT_EQ(outcome.json()["rendered"], 24);
  EXPECT_THAT(outcome.err, HasSubstr("Device: " + outcome.json()["device"].get<std::string>()));
  ASSERT_EQ(manifest("out").size(), 24);
  for (const Json& frame : manifest("out")) {
    const Image image = read_image(path("out") / frame["files"]["rgb"].get<std::string>());
    Vec4f sum(0);
    for (int i = 0; i < 32 * 32; ++i)
      sum += image.at(i % 32, i / 32) * Vec4f(Vec3f(image.at(i % 32, i / 32).w), 1);
    EXPECT_GT(sum.w, 100);
    EXPECT_THAT(sum.x / sum.w, AllOf(testing::Gt(0.35), testing::Lt(0.95)));
    for (int i = 0; i < 32; ++i) EXPECT_LT(max(image.at(i, 0).w, image.at(0, i).w), 0.3);
  }
}

TEST_F(RenderCommand, TheManifestDescribesEachFrame) {
  ASSERT_EQ(shadekiln("render job.yaml -o out --set cameras.0.elevation=0 --set cameras.0.fov_y=90")
                .status,
            0);
  const Json frame = manifest("out").at(3);
  EXPECT_EQ(frame["index"], 3);
  EXPECT_EQ(frame["parameters"], Json::parse(R"({"objects.0.shape": "cone"})"));
  EXPECT_EQ(frame["camera"]["K"], Json::parse("[[8, 0, 12], [0, 8, 8], [0, 0, 1]]"));
  EXPECT_EQ(frame["camera"]["camera_to_world"],
            Json::parse("[[1,0,0,0], [0,-1,0,0], [0,0,-1,3], [0,0,0,1]]"));
  const std::string bytes = read_file(path("out") / frame["files"]["depth"].get<std::string>());
  EXPECT_EQ(frame["xxh3"]["depth"], fmt::format("{:016x}", hash_bytes(bytes)));
  const Json dataset = Json::parse(read_file(path("out/dataset.json")));
  EXPECT_EQ(dataset["format_version"], 2);
  EXPECT_EQ(dataset["job"]["render"]["samples"], 4);
}

TEST_F(RenderCommand, KeysNeverChange) {
  // Released datasets hold these, and a later build must resume them.
  ASSERT_EQ(shadekiln("render job.yaml -o out").status, 0);
  EXPECT_EQ(manifest("out").at(4)["key"], "cone-0d495ae37a8e11fb-0001");
}

TEST_F(RenderCommand, EveryFileTypeHoldsTheSameImage) {
  const auto same = [](double value) { return value; };
  const auto unit_vector = [](double value) { return 2 * value - 1; };
  expect_same_image("radiance", "exr", 0, same);
  expect_same_image("radiance", "hdr", 0.008, same);
  expect_same_image("depth", "exr", 0, same);
  expect_same_image("depth", "png16", 5.1e-5, [&](double value) {
    return value * 65535 * manifest("depthpng16")[0]["scales"]["depth"].get<double>();
  });
  expect_same_image("normal", "exr", 0, same);
  expect_same_image("normal", "png", 1.01 / 255, unit_vector);
  expect_same_image("normal", "png16", 1.01 / 65535, unit_vector);
  expect_same_image("instance", "png16", 1e-4, [](double value) { return value * 65535; });
  expect_same_image("mask", "png", 0, same);

  const Vec3d center = Vec3f(read_image(only_output("rgb", "png")).at(12, 8));
  EXPECT_TRUE(
      is_near(Vec3f(read_image(only_output("rgb", "png16")).at(12, 8)), center, 0.51 / 255));
  EXPECT_TRUE(is_near(Vec3f(read_image(only_output("rgb", "jpg")).at(12, 8)), center, 0.03));
}

TEST_F(RenderCommand, ADepthThatDoesNotFitItsScaleIsNotClipped) {
  const Outcome outcome =
      shadekiln("render job.yaml -o out --set 'outputs.depth={type: png16, scale: 1e-5}'");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("does not fit png16"));
}

TEST_F(RenderCommand, DryRunsAndFormatNoneWriteNothing) {
  const Outcome dry = shadekiln("render job.yaml -o out --dry-run");
  EXPECT_EQ(dry.status, 0);
  EXPECT_THAT(dry.out, HasSubstr("6 frames"));
  EXPECT_EQ(shadekiln("render job.yaml -o out --format none --json").json()["rendered"], 6);
  EXPECT_FALSE(fs::exists(path("out")));
}

TEST_F(RenderCommand, AStoppedJobResumesToTheSameBytes) {
  ASSERT_EQ(shadekiln("render job.yaml -o out").status, 0);
  const auto whole = folder_contents(path("out"));
  EXPECT_EQ(shadekiln("render job.yaml -o out --json").json()["rendered"], 0);

  // As a kill leaves it: half a manifest line, and a frame that is half written. One file is also
  // deleted.
  const std::vector<Json> frames = manifest("out");
  fs::resize_file(path("out/manifest.jsonl"), whole.at("manifest.jsonl").size() - 40);
  fs::resize_file(path("out") / frames[5]["files"]["rgb"].get<std::string>(), 10);
  fs::remove(path("out") / frames[1]["files"]["depth"].get<std::string>());
  EXPECT_EQ(shadekiln("render job.yaml -o out --json").json()["rendered"], 2);
  EXPECT_TRUE(folder_contents(path("out")) == whole);
}

TEST_F(RenderCommand, AFailedWriteIsReportedAndCanBeResumed) {
  const Outcome full = shadekiln("render job.yaml -o out --size 64", "ulimit -f 16;");
  EXPECT_EQ(full.status, 1);
  EXPECT_THAT(full.err, HasSubstr("cannot write out/depth/"));
  ASSERT_EQ(shadekiln("render job.yaml -o out --size 64").status, 0);
  ASSERT_EQ(shadekiln("render job.yaml -o unbroken --size 64").status, 0);
  EXPECT_TRUE(folder_contents(path("out")) == folder_contents(path("unbroken")));
}

TEST_F(RenderCommand, NothingIsOverwritten) {
  write("mesh.obj", kTetrahedron);
  ASSERT_EQ(shadekiln("render mesh.obj -o taken --size 8").status, 0);
  write("mesh.obj", std::string(kTetrahedron) + "f 1 2 3\n");
  write("photos/rgb/mine.png", "mine");
  write("other/dataset.json", "{\"mine\": 1}");
  for (const auto& [arguments, folder, message] : std::vector<std::array<std::string, 3>>{
           {"job.yaml", "taken", "holds a different job"},
           {"mesh.obj --size 8", "taken", "mesh.obj has changed"},
           {"job.yaml", "photos", "rgb is in the way"},
           {"job.yaml", "other", "dataset.json is in the way"}}) {
    const auto before = folder_contents(path(folder));
    const Outcome outcome = shadekiln(fmt::format("render {} -o {}", arguments, folder));
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_TRUE(folder_contents(path(folder)) == before);
  }
}

TEST_F(RenderCommand, ChangedMaterialsOrReorderedSweepsAreRefused) {
  write("mesh.obj", std::string("mtllib a.mtl\nusemtl a\n") + kTetrahedron);
  write("a.mtl", "newmtl a\nKd 1 0 0\n");
  const std::string objects = "objects: [{mesh: mesh.obj, scale: {each: [1, 2]}}]\n";
  const std::string cameras = "cameras: [{azimuth: {each: [0, 9]}}]\n";
  write("one.yaml", objects + cameras);
  write("other.yaml", cameras + objects);
  ASSERT_EQ(shadekiln("render one.yaml -o out --size 4").status, 0);
  EXPECT_THAT(shadekiln("render other.yaml -o out --size 4").err,
              HasSubstr("differs in inputs/sweeps"));
  write("a.mtl", "newmtl a\nKd 0 1 0\n");
  EXPECT_THAT(shadekiln("render one.yaml -o out --size 4").err,
              HasSubstr("a.mtl, which mesh.obj names, has changed"));
}

TEST_F(RenderCommand, AJobsBrokenTextureIsNotBlamedOnItsAssets) {
  write("assets/a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
  write("assets/bad.png", "not an image");
  const Outcome outcome = shadekiln("render assets -o out --set objects.0.material.albedo=bad.png");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("bad.png"));
  EXPECT_FALSE(fs::exists(path("out")));
}

// tests/python reads each layout with its real reader. This also runs under the sanitizers.
TEST_F(RenderCommand, EveryLayoutPassesItsCheck) {
  write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  write("lit.yaml", R"(image: {width: 9, height: 7}
objects: [{mesh: {each: "*.obj"}}, {shape: cube, scale: 0.3}]
lights: [{type: directional, from: {each: {hemisphere: 2}}}]
cameras: [{sphere: 3}]
sheet: {rows: mesh, columns: from}
outputs: {rgb: png, boxes: json, uv: exr})");
  for (const std::string layout :
       {"folder", "webdataset", "nerf", "nerfstudio", "colmap", "diligent", "coco"}) {
    for (const std::string command :
         {"render lit.yaml --format {0} -o {0} --shard 0/2", "render lit.yaml --format {0} -o {0}",
          "check {0}", "gallery {0}", "diff {0} {0}"}) {
      const Outcome outcome = shadekiln(fmt::format(fmt::runtime(command), layout));
      EXPECT_EQ(outcome.status, 0) << command << layout << outcome.out << outcome.err;
    }
  }
}

// tests/python has each rule by itself. This also runs under the sanitizers.
TEST_F(RenderCommand, ADatasetIsMendedAndUpdated) {
  write("lit.yaml", R"(image: {width: 9, height: 7}
objects: [{mesh: {each: "assets/**"}, normalize: true, material: {albedo: {choice: [0.2, 0.8]}}}]
lights: [{type: directional, from: {each: {file: lights.txt}}}]
cameras: [{sphere: 3}]
outputs: {rgb: png, mask: png}
split: {train: 0.5, test: 0.5})");
  for (const std::string layout : {"folder", "webdataset", "nerfstudio", "diligent", "coco"}) {
    const auto expect = [&](int status, const std::string& command) {
      const Outcome outcome = shadekiln(fmt::format(fmt::runtime(command), layout));
      EXPECT_EQ(outcome.status, status) << command << layout << outcome.out << outcome.err;
    };
    const std::string render = "render lit.yaml --format {0} -o {0} ";
    fs::remove_all(path("assets"));
    write("lights.txt", "0 0 1\n0 1 1\n");
    write("assets/a.obj", std::string("mtllib a.mtl\nusemtl a\n") + kTetrahedron);
    write("assets/b.obj", kTetrahedron);
    expect(0, render + "--shard 0/2");
    write("assets/c.obj", std::string(kTetrahedron) + "# c\n");
    expect(0, render + "--shard 1/2");
    expect(0, render);

    write(layout + "/dataset.json", "");
    write(layout + "/fingerprints.jsonl", "");
    write(layout + "/manifest-0-of-2.jsonl", std::string(99, '\0') + "\n");
    expect(1, "check {0} --repair");
    expect(0, render);
    write("assets/a.mtl", "newmtl a\nKd 1 0 0\n");
    fs::rename(path("assets/b.obj"), path("assets/d.obj"));
    write("lights.txt", "0 0 1\n1 1 1\n");
    expect(1, "check {0}");
    expect(2, render);
    expect(0, render + "--update");
    expect(0, "check {0}");
    EXPECT_EQ(manifest(layout).size(), 18);
  }
}

TEST_F(RenderCommand, DatasetsOfVersionOneAreMigrated) {
  fs::copy("tests/data/datasets_of_0.4.2", path(""),
           fs::copy_options::recursive | fs::copy_options::overwrite_existing);
  for (const std::string layout : {"webdataset", "coco"}) {
    const std::string command =
        fmt::format("render job.yaml -o {0} --format {0} --device cpu --json", layout);
    EXPECT_EQ(shadekiln(command).json()["rendered"], 0);
    EXPECT_EQ(shadekiln("check " + layout).status, 0);
  }
}

TEST_F(RenderCommand, MessagesThatCannotBeWrittenStopNothing) {
  for (const std::string stream : {"2>&-", "2>/dev/full"}) {
    fs::remove_all(path("out"));
    const std::string shell = fmt::format(R"(sh -c '"$0" "$@" {}')", stream);
    EXPECT_EQ(shadekiln("render job.yaml -o out", shell).status, 0) << stream;
    EXPECT_EQ(shadekiln("check out --json", shell).json()["frames"], 6);
  }
}

TEST_F(RenderCommand, AnUnknownSubcommandIsNamed) {
  EXPECT_THAT(shadekiln("rendr job.yaml").err,
              HasSubstr("unknown subcommand 'rendr'; did you mean 'render'?"));
  EXPECT_THAT(shadekiln("bake").err, HasSubstr("unknown subcommand 'bake' (valid: render"));
  const Outcome report = shadekiln("report");
  EXPECT_EQ(report.status, 2);
  EXPECT_THAT(report.err, AllOf(HasSubstr("pip install ."), HasSubstr("scripts/report")));
}

TEST_F(RenderCommand, ABuildWithoutCudaSaysSoOnAMachineWithAGpu) {
  write("bin/nvidia-smi", "#!/bin/sh\necho 'GPU 0: A card'\n");
  fs::permissions(path("bin/nvidia-smi"), fs::perms::owner_all);
  const bool lacks_cuda =
      shadekiln("verify --device cuda:99").err.find("built without") != std::string::npos;
  const std::string messages = shadekiln("render job.yaml --dry-run", "PATH=$PWD/bin:$PATH").err;
  EXPECT_EQ(messages.find("warning: this machine has an NVIDIA GPU") != std::string::npos,
            lacks_cuda);
}

TEST_F(RenderCommand, ASecondWriterOrAnotherKindOfDeviceIsRefused) {
  ASSERT_EQ(shadekiln("render job.yaml -o out --device cpu").status, 0);
  EXPECT_THAT(shadekiln("render job.yaml -o out --device cpu", "flock out/manifest.jsonl").err,
              HasSubstr("another process"));
  Json dataset = Json::parse(read_file(path("out/dataset.json")));
  dataset["device"] = "cuda";
  write("out/dataset.json", to_text(dataset));
  EXPECT_EQ(shadekiln("render job.yaml -o out --device cpu").status, 2);
  EXPECT_EQ(shadekiln("render job.yaml -o out --device cpu --allow-device-change").status, 0);
}

TEST_F(RenderCommand, AFolderSkipsBadAssetsAndGrows) {
  write("assets/deep/good.obj", kTetrahedron);
  write("assets/bad.obj", "v 0 0 0\nf 1 2 3\n");
  const std::string command = "render assets -o out --size 8 --views 2 --json";
  const Outcome first = shadekiln(command);
  EXPECT_EQ(first.status, 3);
  EXPECT_EQ(first.json()["skipped_assets"], 1);
  EXPECT_THAT(read_file(path("out/skipped.jsonl")), HasSubstr("bad.obj:2"));
  write("assets/bad.obj", kTetrahedron);
  write("assets/new.obj", kTetrahedron);
  const Outcome second = shadekiln(command);
  EXPECT_EQ(second.status, 0);
  EXPECT_EQ(second.json()["rendered"], 4);
  EXPECT_EQ(manifest("out").size(), 6);
}

TEST_F(RenderCommand, BadInputGivesStatusTwoAndNoFolder) {
  write("cut.obj", "v 0 0 0\nv 1 0");
  write("typo.yaml", "objects: []\nimage: {widht: 3}");
  write("notes.txt", "");
  for (const auto& [arguments, message] : std::vector<std::array<std::string, 2>>{
           {"cut.obj -o out", "cut.obj:2"},
           {"cut.obj --dry-run", "cut.obj:2"},
           {"gone.ply -o out", "cannot read gone.ply"},
           {"typo.yaml -o out", "typo.yaml:2"},
           {"notes.txt -o out", "is not a job file"},
           {"job.yaml", "-o"},
           {"job.yaml -o out --size 99999", "between 1 and 16384"},
           {"job.yaml -o out --model phnog", "did you mean 'phong'"},
           {"job.yaml -o out --device cuda:99", "no usable GPU at cuda:99: "},
           {"job.yaml -o out --device gpu", "unknown device"},
           {"job.yaml -o out --format tar", "unknown format"},
           {"job.yaml -o out --batch 0", "--batch"},
           {"job.yaml -o notes.txt/out", "cannot write to notes.txt/out"}}) {
    const Outcome outcome = shadekiln("render " + arguments);
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_FALSE(fs::exists(path("out")));
  }
}

TEST_F(RenderCommand, EveryBundledSceneRenders) {
  int scenes = 0;
  for (const fs::directory_entry& scene : fs::directory_iterator(fs::absolute("scenes"))) {
    if (scene.path().extension() != ".yaml") continue;
    const std::string folder = scene.path().stem().string();
    const Outcome outcome = shadekiln(fmt::format(
        "render '{}' -o {} --size 16 --set render.samples=2", scene.path().string(), folder));
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const Image image =
        read_image(path(folder) / manifest(folder).at(0)["files"]["rgb"].get<std::string>());
    std::set<float> levels;
    for (int i = 0; i < 16 * 16; ++i) levels.insert(image.at(i % 16, i / 16).x);
    EXPECT_GT(levels.size(), 10) << folder;
    ++scenes;
  }
  EXPECT_GE(scenes, 2);
}

}  // namespace
}  // namespace shadekiln
