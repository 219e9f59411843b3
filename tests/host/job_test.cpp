#include <set>

#include "host/job/load_job.h"
#include "tests/support/rendering.h"

namespace shadekiln {
namespace {

class Jobs : public ScratchTest {
 protected:
  Job load(const std::string& yaml, const JobOverrides& overrides = {}) {
    return load_job(write("job.yaml", yaml), overrides);
  }
  std::string error(const std::string& yaml, const JobOverrides& overrides = {}) {
    return input_error_of([&] { load(yaml, overrides); });
  }
  CameraSet cameras(const std::string& list) {
    return load("objects: []\ncameras: " + list).variant(0).scene.cameras;
  }

  static std::vector<std::string> keys(const Job& job) {
    std::vector<std::string> result;
    for (uint64_t i = 0; i < job.variant_count(); ++i)
      result.push_back(job.key_prefix(job.variant(i)));
    return result;
  }
};

JobOverrides setting(const std::vector<std::string>& assignments) {
  return {{}, {}, {}, assignments};
}

TEST_F(Jobs, HaveTheDocumentedDefaults) {
  const Job job = load("objects: [{shape: cube}, {shape: cube}]");
  const SceneSpec scene = job.variant(0).scene;
  EXPECT_EQ(job.frame_count(), 24);
  EXPECT_EQ(scene.image.size, Vec2i(512));
  EXPECT_EQ(scene.render.samples, 4);
  EXPECT_EQ(scene.objects[1].id, 2);
  EXPECT_EQ(scene.objects[1].default_model->info.name, "lambert");
  EXPECT_FALSE(scene.lights.empty());
  EXPECT_TRUE(load("objects: []\nlights: []").variant(0).scene.lights.empty());
}

TEST_F(Jobs, ErrorsGiveTheFileTheLineAndTheNearestName) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"objects: []\ncamras: []",
       "job.yaml:2: camras: unknown key 'camras'; did you mean 'cameras'?"},
      {"objects:\n- shape: cube\n  material:\n    model: pbr\n    roughnes: 1",
       "job.yaml:5: objects.0.material.roughnes: unknown parameter 'roughnes'; did you mean "
       "'roughness'?"},
      {"objects:\n- shape: cube\n  material: {model: pbr, roughness: 1.5}",
       "job.yaml:3: objects.0.material.roughness: 1.5 is out of range; it must be between 0 and 1"},
      {"objects:\n- shape: cube\n  material: {model: pbr, roughness: {each: [0,\n 2]}}",
       "job.yaml:4: objects.0.material.roughness.each.1: 2 is out of range"},
      {"objects: [{shape: cube, material: {model: GXX}}]", "did you mean 'ggx'?"},
      {"objects: [{shape: cube, material: {albedo: nan}}]", "nan is out of range"},
      {"objects: [{shape: cube, material: {albedo: gone.png}}]",
       "job.yaml:1: objects.0.material.albedo: cannot read"},
      {"objects: [{shape: cube, scale: [1, 0, 1]}]", "a scale cannot be 0"},
      {"objects: [{shape: cube, id: 70000}]\noutputs: {instance: png16}",
       "id 70000 does not fit png16"},
      {"objects:\n- mesh: gone.ply", "job.yaml:2: objects.0.mesh: cannot read"},
      {"objects: [{mesh: {each: '*.obj'}}]", "no mesh"},
      {"objects: []\nimage: {width: 100000}",
       "job.yaml:2: image.width: 100000 is out of range; it must be between 1 and 16384"},
      {"objects: []\nrender: {samples: 2.5}", "expected a whole number, but found '2.5'"},
      {"objects: []\nlights: [{type: directional, from: [0, 0, 0]}]", "a direction cannot be zero"},
      {"objects: []\nlights: [{type: point, position: [0, 0], intensity: 1}]",
       "expected a list of 3 numbers"},
      {"objects: []\ncameras: [{position: [0, 0, 0]}]", "the same point"},
      {"objects: []\ncameras: [{fov_y: 180}]", "out of range"},
      {"objects: []\ncameras: [{sphere: {each: [2, 3]}}]", "same number of cameras"},
      {"objects: []\ncameras: [{camera_to_world: [[1,0,0,0],[0,1,0,0],[0,0,-1,0]]}]",
       "not a rotation"},
      {"objects: []\noutputs: {depth: jpg}", "unknown file type 'jpg'"},
      {"objects: []\nseed: 1\nseed: 2", "job.yaml:3: seed: this key is given twice"},
      {"objects: [\n{shape: cube", "not valid YAML"},
      {"image:\n\twidth: 8\nobjects: []", "Line 2 is indented with a tab"},
      {"seed:\u00a01\nobjects: []", "Line 1 has a no-break space"},
      {"```yaml\nobjects: []\n```", "Line 1 is a Markdown fence"},
      {"// A job\n{\n\t\"objects\": []\n}", "Line 1 is a comment, which must start with #"},
      {"objects: []\n---\nobjects: []", "a second YAML document"},
      {"", "a job must be a map"},
      {"seed: 1", "'objects' is missing"},
  };
  for (const auto& [yaml, message] : cases) EXPECT_THAT(error(yaml), HasSubstr(message));
}

TEST_F(Jobs, PastTheLimitsAreRefused) {
  std::string bomb = "a0: &a0 [x, x, x, x, x, x, x, x]\n";
  for (int i = 1; i < 12; ++i)
    bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}]\n", i,
                        i - 1);
  EXPECT_THAT(error(bomb), HasSubstr("passes the limit"));
  EXPECT_THAT(error("objects: &loop [*loop]"), HasSubstr("passes the limit"));
  EXPECT_THAT(error("objects: [{shape: cube, scale: {each: {from: 1, to: 2, steps: "
                    "2000}}}]\ncameras: [{sphere: 1e9}]"),
              HasSubstr("the job has 2e+12 frames"));
}

TEST_F(Jobs, ReadAlikeHoweverTheyAreSaved) {
  const Json clean = load("objects: [{shape: cube, scale: 0.001}]").resolved();
  EXPECT_EQ(load("\xEF\xBB\xBF---\r\nobjects:\r\n  - shape: 'cube'  # one\r\n    scale: 1e-3\r\n")
                .resolved(),
            clean);
  EXPECT_EQ(load("{\"objects\": [\n\t{\"shape\": \"cube\", \"scale\": 1.0E-3}]}").resolved(),
            clean);
  EXPECT_EQ(load("# old\robjects:\r- shape: cube\r  scale: 0.001\r").resolved(), clean);
  EXPECT_EQ(load("objects: [{shape: cube, <<: {shape: cone, scale: +.001}}]").resolved(), clean);
}

TEST_F(Jobs, SweepsMultiplyWithTheLastVaryingFastest) {
  const Job job = load(R"(
objects: [{shape: {each: [cube, cone]}, material: {albedo: {each: {from: 0, to: 1, steps: 11}}}}]
cameras: [{orbit: 3}])");
  EXPECT_EQ(job.frame_count(), 66);
  EXPECT_EQ(job.parameters(job.variant(14)),
            Json::parse(R"({"objects.0.shape": "cone", "objects.0.material.albedo": 0.3})"));
}

TEST_F(Jobs, ListsOnOneAxisAdvanceTogether) {
  const std::string start = "objects: [{shape: {each: [cube, cone], axis: a}, id: {axis: a, each: ";
  const Job job = load(start + "[5, 6]}}]");
  EXPECT_EQ(job.variant_count(), 2);
  EXPECT_EQ(job.variant(1).scene.objects[0].id, 6);
  EXPECT_THAT(error(start + "[5]}}]"), HasSubstr("axis 'a' has 2"));
}

TEST_F(Jobs, ASweptModelTakesTheParametersThatItHas) {
  const Job job =
      load("objects: [{shape: cube, material: {model: {each: [lambert, phong]}, shininess: 9}}]");
  EXPECT_FALSE(job.variant(0).scene.objects[0].material.values.contains("shininess"));
  EXPECT_EQ(job.variant(1).scene.objects[0].material.values.at("shininess").constant.x, 9);
  EXPECT_THAT(
      error("objects: [{shape: cube, material: {model: {each: [lambert, phong]}, metallic: 1}}]"),
      HasSubstr("unknown parameter"));
}

TEST_F(Jobs, DirectionsComeFromAHemisphereOrAFile) {
  const auto mean_direction = [&](const std::string& light) {
    const Job job = load("objects: []\nlights: [{type: directional, " + light + "}]");
    Vec3d sum(0);
    for (uint64_t i = 0; i < job.variant_count(); ++i) sum += job.variant(i).scene.lights[0].place;
    return sum / static_cast<double>(job.variant_count());
  };
  EXPECT_TRUE(is_near(mean_direction("from: {each: {hemisphere: 96}}"), {0, 0.5, 0}, 0.01));
  EXPECT_TRUE(
      is_near(mean_direction("space: camera, from: {each: {hemisphere: 96}}"), {0, 0, 0.5}, 0.01));
  write("lights.txt", "# x y z\r\n2, 0, 0\r\n\r\n0\t1 0\r\n");
  EXPECT_TRUE(is_near(mean_direction("from: {each: {file: lights.txt}}"), {0.5, 0.5, 0}, 1e-15));
}

TEST_F(Jobs, KeysAreReadableDistinctAndOutliveNewAssets) {
  for (const char* name : {"m/b/chair.v2.obj", "m/c/chair.v2.obj", "m/notes.txt", "m/._hidden.obj"})
    write(name, "");
  const std::vector<std::string> before = keys(load_job(path("m")));
  EXPECT_THAT(before, AllOf(testing::SizeIs(2),
                            testing::Each(testing::MatchesRegex("chair_v2-[0-9a-f]{16}"))));
  EXPECT_NE(before.at(0), before.at(1));
  write("m/a.STL", "");
  EXPECT_THAT(keys(load_job(path("m"))),
              testing::ElementsAre(testing::StartsWith("a-"), before[0], before[1]));

  const std::vector<std::string> repeated =
      keys(load("objects: [{shape: {each: [cube, cube]}, id: {each: [1, 1]}}]"));
  EXPECT_EQ(std::set(repeated.begin(), repeated.end()).size(), 4);
}

TEST_F(Jobs, TransformsScaleThenRotateThenTranslate) {
  const Job job = load(
      "objects: [{shape: cube, scale: [2, 3, 4], rotate: [90, 90, 0], translate: [10, 0, 0]}]");
  // +y goes to +z about x, and on to +x about y.
  EXPECT_EQ(job.variant(0).scene.objects[0].transform * Vec4<double>(0, 1, 0, 1), Vec3d(13, 0, 0));
}

TEST_F(Jobs, CamerasFollowTheConventions) {
  const CameraSet set = cameras(
      "[{position: [0, 0, 3]}, {orbit: 4, distance: 2, elevation: 30}, {position: [0, 3, 0]}]");
  EXPECT_EQ(set.at(0).axes, glm::dmat3({1, 0, 0}, {0, -1, 0}, {0, 0, -1}));
  EXPECT_NEAR(set.at(0).lens.focal.y, 703.354, 1e-3);
  EXPECT_TRUE(is_near(set.at(2).position, {std::sqrt(3.0), 1, 0}, 1e-12));
  EXPECT_EQ(set.at(5).axes, glm::dmat3({1, 0, 0}, {0, 0, 1}, {0, -1, 0}));
}

TEST_F(Jobs, GeneratedViewsAreSpreadEvenly) {
  const CameraSet set =
      cameras("[{sphere: 24, distance: 1}, {hemisphere: 10, elevation: [30, 60], distance: 1}]");
  for (uint64_t i = 0; i < 24; ++i) {
    for (uint64_t j = 0; j < i; ++j)
      ASSERT_GT(distance(set.at(i).position, set.at(j).position), 0.6);
  }
  for (uint64_t i = 24; i < 34; ++i)
    EXPECT_THAT(set.at(i).position.y, AllOf(testing::Gt(0.5), testing::Lt(0.867)));
}

TEST_F(Jobs, CamerasComeFromATransformsFile) {
  const std::string frames =
      R"("frames": [{"transform_matrix": [[1,0,0,0],[0,1,0,0],[0,0,1,3],[0,0,0,1]]}]})";
  write("nerf.json", R"({"camera_angle_x": 1.5707963267948966, )" + frames);
  write("studio.json",
        R"({"fl_x": 100, "fl_y": 50, "cx": 60, "cy": 70, "w": 128, "h": 128, )" + frames);
  const CameraSet set = cameras("[{transforms: nerf.json}, {transforms: studio.json}]");
  EXPECT_EQ(set.at(0).axes, glm::dmat3({1, 0, 0}, {0, -1, 0}, {0, 0, -1}));
  EXPECT_NEAR(set.at(0).lens.focal.y, 256, 1e-9);
  EXPECT_EQ(set.at(1).lens.focal, Vec2d(400, 200));
  EXPECT_EQ(set.at(1).lens.center, Vec2d(240, 280));
}

TEST_F(Jobs, OverridesReachIntoSweeps) {
  const Job job = load(
      "image: {each: [{exposure: 0}, {exposure: 1}]}\nobjects: [{shape: cube, material: {each: "
      "[{model: ggx, roughness: 1}, {}]}}]",
      {{}, "8", "phong", {"objects.0.material.albedo=0.3"}});
  ASSERT_EQ(job.variant_count(), 4);
  for (uint64_t i = 0; i < 4; ++i) {
    const SceneSpec scene = job.variant(i).scene;
    EXPECT_EQ(scene.image.size, Vec2i(8));
    EXPECT_EQ(scene.objects[0].material.model->info.name, "phong");
    EXPECT_EQ(scene.objects[0].material.values.at("albedo").constant.x, 0.3);
  }
}

TEST_F(Jobs, OverridesChangeAnyKey) {
  const std::string yaml =
      "objects: [{shape: cube, material: {model: phong, shininess: 3, albedo: 0.1}}]\ncameras: "
      "[{orbit: 2, distance: 5}]";
  const Job job = load(yaml, {"7",
                              "32",
                              "pbr",
                              {"render.samples=16", "objects.0.material.metallic={each: [0, 1]}",
                               "objects.1={shape: plane}"}});
  const SceneSpec scene = job.variant(0).scene;
  EXPECT_EQ(job.frame_count(), 14);
  EXPECT_EQ(scene.cameras.at(0).position, Vec3d(0, 0, 5));
  EXPECT_EQ(scene.image.size, Vec2i(32));
  EXPECT_EQ(scene.render.samples, 16);
  EXPECT_EQ(scene.objects.size(), 2);
  EXPECT_EQ(scene.objects[0].material.values.at("albedo").constant.x, 0.1);
  EXPECT_THAT(error(yaml, setting({"render.sample=1"})),
              HasSubstr("--set: render.sample: unknown key 'sample'; did you mean 'samples'?"));
  EXPECT_THAT(error(yaml, setting({"objects.4.id=1"})), HasSubstr("objects is a list of 1"));
  EXPECT_THAT(error(yaml, setting({"seed"})), HasSubstr("expected KEY=VALUE"));
}

}  // namespace
}  // namespace shadekiln
