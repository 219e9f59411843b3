#include <random>
#include <set>

#include "host/job/selection.h"
#include "tests/support/rendering.h"

namespace shadekiln {
namespace {

class Draws : public ScratchTest {
 protected:
  Job job(const std::string& yaml) { return {parse_document(yaml, "job.yaml"), path("")}; }

  static std::vector<Json> values(const Job& job, const std::string& key, uint64_t view = 0) {
    std::vector<Json> found;
    for (uint64_t i = 0; i < job.variant_count(); ++i)
      found.push_back(job.parameters(job.variant(i, view)).at(key));
    return found;
  }

  static size_t distinct(const std::vector<Json>& values) {
    return std::set(values.begin(), values.end()).size();
  }

  template <class Measure>
  static double mean_of(const Job& job, const Measure& measure) {
    double sum = 0;
    for (uint64_t i = 0; i < job.variant_count(); ++i) sum += measure(job.variant(i).scene);
    return sum / static_cast<double>(job.variant_count());
  }
};

TEST_F(Draws, EachIsRecordedOnceAndReplacesTheSweepThatHoldsIt) {
  const Job many = job(R"(objects: [{shape: cube, scale: {each: [{uniform: [2, 2]}, 3]}}]
lights: [{type: {choice: [directional]}, count: 2000, from: {cone: [0, 0, 1], max_angle: 30}}])");
  const Variant variant = many.variant(0);
  const Json recorded = many.parameters(variant);
  EXPECT_EQ(recorded.size(), 1 + 2 * 2000);
  EXPECT_EQ(recorded.at("objects.0.scale"), 2);
  EXPECT_NEAR(recorded.at("lights.0.1999.from")[0], variant.scene.lights[1999].place.x, 1e-12);
}

TEST_F(Draws, FollowTheirDistributions) {
  const Job drawn = job(R"(variants: 3000
objects: [{shape: {choice: [plane, disc, cube]}, rotate: random, translate: {uniform: [[0, 0, 0], [1, 1, 4]]}}]
lights: [{type: directional, from: {cone: [0, 2, 0], max_angle: 60}, irradiance: {log_uniform: [1, 100]}}]
cameras: [{sphere: 2, random: true, elevation: [0, 30], distance: 1}])");
  using S = const SceneSpec&;
  EXPECT_NEAR(mean_of(drawn, [](S s) { return s.objects[0].shape == Shape::kCube; }), 1 / 3.0,
              0.03);
  EXPECT_NEAR(mean_of(drawn, [](S s) { return s.objects[0].transform[3].z; }), 2, 0.07);
  EXPECT_NEAR(
      mean_of(drawn, [](S s) { return s.objects[0].transform[3].x * s.objects[0].transform[3].y; }),
      0.25, 0.02);
  EXPECT_NEAR(mean_of(drawn, [](S s) { return s.lights[0].power.y < 10; }), 0.5, 0.03);
  EXPECT_EQ(mean_of(drawn,
                    [](S s) {
                      return s.lights[0].power.x == s.lights[0].power.y &&
                             s.lights[0].place.y >= 0.5;
                    }),
            1);
  EXPECT_NEAR(mean_of(drawn, [](S s) { return s.lights[0].place.y; }), 0.75, 0.01);
  EXPECT_NEAR(mean_of(drawn, [](S s) { return s.cameras.at(1).position.y; }), 0.25, 0.01);
  // Each entry of a uniform rotation is uniform from -1 to 1.
  for (int i = 0; i < 9; ++i)
    EXPECT_NEAR(mean_of(drawn, [&](S s) { return square(s.objects[0].transform[i / 3][i % 3]); }),
                1 / 3.0, 0.02);
}

TEST_F(Draws, DependOnTheAssetAndTheRepeatAndOnNoOtherAxis) {
  for (const char* name : {"b.obj", "c.obj"}) write(name, "");
  const auto with = [&](const std::string& per) {
    return job(R"(variants: 2
objects: [{mesh: {each: "*.obj"}, material: {model: {each: [pbr, ggx, ward]}, roughness: {uniform: [0, 1])" +
               per + "}}}]");
  };
  const std::string key = "objects.0.material.roughness";
  const std::vector<Json> paired = values(with(""), key);
  EXPECT_EQ(distinct(paired), 4);
  EXPECT_EQ(paired[0], paired[2]);
  EXPECT_EQ(values(with(""), key, 5), paired);
  EXPECT_EQ(distinct(values(with(", per: variant"), key)), 12);
  EXPECT_EQ(values(with(", per: variant"), key, 1), values(with(", per: variant"), key));
  EXPECT_NE(values(with(", per: frame"), key, 1), values(with(", per: frame"), key));
  write("a.obj", "");
  EXPECT_EQ(values(with(""), key)[3], paired[0]);

  const Job whole =
      job("objects: [{shape: cube, material: {each: [{model: pbr, roughness: &r {uniform: [0, "
          "1]}}, {model: ggx, roughness: *r}]}}]");
  EXPECT_EQ(distinct(values(whole, key)), 1);
}

TEST_F(Draws, EachOfACountOfLightsHasItsOwn) {
  const Job lights =
      job("objects: []\nlights: [{type: point, count: 3, position: {uniform: [[0, 0, 0], 1]}, "
          "intensity: 1}]");
  const Variant variant = lights.variant(0);
  ASSERT_EQ(variant.scene.lights.size(), 3);
  EXPECT_NE(variant.scene.lights[0].place, variant.scene.lights[2].place);
  EXPECT_EQ(lights.parameters(variant)["lights.0.2.position"][1], variant.scene.lights[2].place.y);
}

TEST_F(Draws, AreCheckedAtTheirEndsBeforeAnythingIsRendered) {
  const auto error = [&](const std::string& value) {
    return input_error_of(
        [&] { job("objects: [{shape: cube, material: {albedo: " + value + "}}]"); });
  };
  EXPECT_THAT(error("{uniform: [0, 1.0001]}"),
              AllOf(HasSubstr("job.yaml:1"), HasSubstr("out of range")));
  EXPECT_THAT(error("{choice: [0, 0.5, 0.7, 2, 1]}"), HasSubstr("out of range"));
  EXPECT_THAT(error("{uniform: [1, 0]}"), HasSubstr("low end"));
  EXPECT_THAT(error("{log_uniform: [0, 1]}"), HasSubstr("above 0"));
  EXPECT_THAT(error("{uniform: [0, 1], per: fram}"), HasSubstr("'frame'"));
  EXPECT_THAT(
      input_error_of([&] { job("variants: 1e12\nobjects: []\ncameras: [{sphere: 1000}]"); }),
      HasSubstr("1e+15 frames"));
}

TEST_F(Draws, SplitsGoByAssetOrShareOutTheViews) {
  for (int i = 0; i < 300; ++i) write(fmt::format("{}.obj", i), "");
  const std::string split = "split: {train: 0.8, val: 0.1, test: 0.1}\n";
  const Job assets = job(split + R"(objects: [{mesh: {each: "*.obj"}, scale: {each: [1, 2]}}])");
  std::map<std::string, int> counts;
  for (uint64_t i = 0; i < 600; i += 2) {
    ++counts[assets.split_of(assets.variant(i), 0)];
    EXPECT_EQ(assets.split_of(assets.variant(i), 0), assets.split_of(assets.variant(i + 1), 7));
  }
  EXPECT_NEAR(counts["train"], 240, 21);
  counts.clear();
  const Job views = job(split + "objects: []\ncameras: [{sphere: 50}]");
  for (uint64_t view = 0; view < 50; ++view) ++counts[views.split_of(views.variant(0), view)];
  EXPECT_EQ(counts, (std::map<std::string, int>{{"train", 40}, {"val", 5}, {"test", 5}}));
  EXPECT_THAT(input_error_of([&] { job("objects: []\nsplit: {a: 0.5}"); }),
              HasSubstr("add up to 0.5"));
}

// For jobs of any shape: keys are distinct, the last axis is fastest, and shards hold each frame
// once.
TEST_F(Draws, RandomJobsKeepTheirProperties) {
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  for (int round = 0; round < 60; ++round) {
    const auto up_to = [&](uint32_t most) { return static_cast<uint64_t>(1 + random() % most); };
    const std::array counts{up_to(3), up_to(3), up_to(6), up_to(4), up_to(5)};
    for (uint64_t i = 0; i < counts[2]; ++i) write(fmt::format("{}/m.{}.obj", round, i), "");
    const Job product =
        job(fmt::format(R"(variants: {}
objects: [{{scale: {{each: {{from: 1, to: 2, steps: {}}}}}, mesh: {{each: "{}/*.obj"}}, id: {{each: {{from: 1, to: {}, steps: {}}}}}}}]
cameras: [{{sphere: {}}}])",
                        counts[0], counts[1], round, counts[3], counts[3], counts[4]));
    ASSERT_EQ(product.frame_count(), counts[0] * counts[1] * counts[2] * counts[3] * counts[4]);

    std::multiset<std::string> keys;
    const uint64_t shards = up_to(9);
    for (uint64_t shard = 0; shard < shards; ++shard) {
      const Selection selection = Selection::of(product, {shard, shards});
      const size_t before = keys.size();
      for (auto run = selection.next(0); run; run = selection.next(run->variant + 1)) {
        const Variant variant = product.variant(run->variant);
        ASSERT_EQ(variant.scene.objects[0].id, 1 + run->variant % counts[3]);
        for (uint64_t view = run->first; view < run->end; ++view)
          keys.insert(frame_key(product.key_prefix(variant), view));
      }
      ASSERT_EQ(keys.size() - before, selection.frame_count);
    }
    ASSERT_EQ(keys.size(), product.frame_count());
    ASSERT_EQ(std::set(keys.begin(), keys.end()).size(), keys.size());
  }
}

class Placing : public RenderTest {};
TEST_ON_BOTH_DEVICES(Placing);

TEST_P(Placing, AnObjectRestsOnItsLowestPoint) {
  for (const Picture& picture : render_all(square_image(256) + R"(variants: 3
objects: [{shape: torus, rotate: random, translate: [0, 5, 0], rest_on: floor}]
lights: []
cameras: [{ortho_height: 2.56}]
outputs: {instance: npy})")) {
    int lowest = 0;
    for (const Vec2i& pixel : picture.pixels())
      lowest = picture.instance(pixel) != 0 ? pixel.y : lowest;
    EXPECT_EQ(lowest, 127);
  }
}

}  // namespace
}  // namespace shadekiln
