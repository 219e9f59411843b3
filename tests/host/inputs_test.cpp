// What a job makes of the files that it names.
#include "host/job/load_job.h"
#include "host/job/selection.h"
#include "tests/support/fixtures.h"

namespace shadekiln {
namespace {

class JobInputs : public ScratchTest {
 protected:
  Job job(const std::string& yaml) { return load_job(write("job.yaml", yaml)); }

  /// `lens` holds the keys at the top of a transforms.json.
  Lens file_lens(const std::string& lens, const std::string& own = "") {
    write("t.json", fmt::format(R"({{{}, "frames": [{{{}"transform_matrix": {}}}]}})", lens, own,
                                "[[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 4], [0, 0, 0, 1]]"));
    const Job read =
        job("objects: []\nimage: {width: 16, height: 8}\ncameras: [{transforms: t.json}]");
    return read.variant(0).scene.cameras.at(0).lens;
  }

  std::vector<std::string> categories(const std::string& objects) {
    const Job read = job("objects: " + objects);
    std::vector<std::string> names;
    for (uint64_t i = 0; i < read.variant_count(); ++i) {
      for (const ObjectSpec& object : read.variant(i).scene.objects)
        names.push_back(object.category);
    }
    return names;
  }
};

TEST_F(JobInputs, ACameraFileInPixelsNeedsItsSize) {
  EXPECT_THAT(input_error_of([&] { file_lens(R"("fl_x": 1111, "cx": 400, "cy": 400)"); }),
              HasSubstr("add `w` and `h`"));
  EXPECT_THAT(input_error_of([&] { file_lens(R"("fl_x": 1111)"); }), HasSubstr("add `w` and `h`"));
  const Lens scaled = file_lens(R"("fl_x": 1000, "cx": 300, "cy": 200, "w": 800, "h": 400)");
  EXPECT_EQ(Vec4<double>(scaled.focal, scaled.center), Vec4<double>(20, 20, 6, 4));
  EXPECT_EQ(file_lens(R"("fl_x": 20, "cx": 8, "cy": 4)").focal, Vec2d(20));
}

TEST_F(JobInputs, ACameraFileWithAnotherLensIsRefused) {
  const std::string plain = R"("camera_angle_x": 0.7)";
  EXPECT_EQ(file_lens(plain + R"(, "camera_model": "OPENCV", "k1": 0, "is_fisheye": false)").center,
            Vec2d(8, 4));
  for (const std::string key :
       {R"("k1": 0.1)", R"("p2": -1e-4)", R"("distortion_params": [0, 0.2])",
        R"("camera_model": "OPENCV_FISHEYE")", R"("is_fisheye": true)",
        R"("camera_model": "EQUIRECTANGULAR")", R"("orthographic": true)"}) {
    const std::string name = key.substr(1, key.find('"', 1) - 1);
    EXPECT_THAT(input_error_of([&] { file_lens(fmt::format("{}, {}", plain, key)); }),
                HasSubstr(name));
    EXPECT_THAT(input_error_of([&] { file_lens(plain, key + ", "); }),
                HasSubstr("frames.0." + name));
  }
}

TEST_F(JobInputs, ValueFilesCountTowardsTheLimit) {
  std::string lines;
  for (int i = 0; i < 11; ++i) lines += "1\n";
  write("v.txt", lines);
  EXPECT_THAT(input_error_of([&] {
                job("objects: [{shape: cube, scale: {each: {file: v.txt}}}]\n"
                    "cameras: [{azimuth: {each: {from: 0, to: 1, steps: 999990}}}]");
              }),
              HasSubstr("limit of 1000000 values"));
  write("v.txt", "1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17");
  EXPECT_THAT(
      input_error_of([&] { job("objects: [{shape: cube, scale: {each: {file: v.txt}}}]"); }),
      HasSubstr("v.txt:1: a value has at most 16 numbers"));
}

TEST_F(JobInputs, TwoFilesAreNeverOneClassUnasked) {
  for (const char* name : {"a/chair/model.obj", "a/table/model.obj", "a/x.obj", "a/x.ply",
                           "a/cube.obj", "b/x.obj", "b/y.obj"})
    write(name, "");
  using List = std::vector<std::string>;
  EXPECT_EQ(categories(R"([{mesh: {each: "a/**"}}])"),
            (List{"chair/model", "cube", "table/model", "x.obj", "x.ply"}));
  EXPECT_EQ(categories("[{mesh: a/cube.obj}, {mesh: ./a/cube.obj}, {mesh: b/y.obj, category: z}]"),
            (List{"a/cube", "a/cube", "z"}));
  EXPECT_EQ(categories(R"([{mesh: {each: "a/c*.obj"}}, {shape: cube}])"),
            (List{"cube.obj", "cube"}));
  EXPECT_EQ(categories(R"([{mesh: {each: "a/x.o*"}}, {mesh: {choice: "b/x*"}}])"),
            (List{"a/x.obj", "b/x.obj"}));
}

TEST_F(JobInputs, FramesStayWithTheirShardsWhenTheJobGrows) {
  const auto owners = [](const Job& now, const FrameKeys& dealt, uint64_t shards) {
    std::map<std::pair<uint64_t, uint64_t>, uint64_t> owner;
    for (uint64_t i = 0; i < 2 * shards; ++i) {
      const Selection share = Selection::of(now, dealt, {i / 2, shards}, {i % 2, 2});
      for (auto run = share.next(0); run; run = share.next(run->variant + 1)) {
        for (uint64_t view = run->first; view < run->end; ++view)
          EXPECT_TRUE(
              owner.emplace(std::pair(now.keys().hash_of(run->variant), view), i / 2).second);
      }
    }
    EXPECT_EQ(owner.size(), now.frame_count());
    return owner;
  };
  const std::string yaml = R"(objects: [{mesh: {each: "*.obj"}, scale: {each: [1, 2]}}])"
                           "\ncameras: [{sphere: 5}]\nvariants: ";
  for (const char* name : {"b.obj", "d.obj", "f.obj", "h.obj"}) write(name, "");
  const Job before = job(yaml + "2");
  fs::remove(path("d.obj"));
  for (int i = 0; i < 300; ++i) write(fmt::format("a{}.obj", i), "");
  const Job after = job(yaml + "3");
  // With three shards the assets go round, and with seven they do not.
  for (const uint64_t shards : {3, 7}) {
    const auto now = owners(after, before.keys(), shards);
    for (const auto& [frame, shard] : owners(before, before.keys(), shards))
      EXPECT_EQ(now.contains(frame) ? now.at(frame) : shard, shard);
    std::vector<double> shares(shards);
    for (const auto& [frame, shard] : now)
      shares[shard] += static_cast<double>(shards) / static_cast<double>(now.size());
    EXPECT_THAT(shares, testing::Each(testing::DoubleNear(1, 0.4)));
  }
}

}  // namespace
}  // namespace shadekiln
