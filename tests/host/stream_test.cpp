#include <set>

#include "host/include/shadekiln.h"
#include "tests/support/rendering.h"

namespace shadekiln {
namespace {

class Streams : public RenderTest {
 protected:
  static std::shared_ptr<SharedDevice> shared() { return share(open_device(GetParam()).device); }
  static std::shared_ptr<const Job> job_of(const std::string& yaml,
                                           const JobContext& context = {}) {
    return std::make_shared<const Job>(parse_document(yaml, "job"), "", "", context);
  }

  const std::string knots = square_image(12) +
                            "objects: [{shape: knot, rotate: random}]\ncameras: [{sphere: "
                            "5}]\noutputs: {rgb: png, depth: npy}\n";
};
TEST_ON_BOTH_DEVICES(Streams);

TEST_P(Streams, BatchesOutliveTheirStreamAndDevice) {
  // The two kinds of shading cannot share a launch, so batches are put together from several.
  const std::string yaml =
      knots +
      "variants: 2\nlights: [{type: directional, from: [1, 1, 1], angular_size: {each: [0, 9]}}]";
  const std::vector<Picture> expected = render_all(yaml);
  for (const size_t length : {0, 1, 3, 5, 64}) {
    std::vector<FrameBatch> batches;
    for (FrameStream stream(job_of(yaml), shared(), {length}); auto batch = stream.next();)
      batches.push_back(*batch);
    std::string depths;
    for (const FrameBatch& batch : batches) {
      const Array& array = batch.arrays.at("depth");
      depths.resize(depths.size() + array.bytes());
      array.download(&depths[depths.size() - array.bytes()]);
    }
    std::string all;
    for (const Picture& picture : expected) all += picture.images.at(Output::kDepth);
    EXPECT_TRUE(depths == all) << length;
  }
}

TEST_P(Streams, AnEndlessOneUsesBoundedMemoryAndStopsWhenItGoes) {
  const auto device = shared();
  device->get().set_memory_limit(size_t{device->get().is_gpu() ? 64U : 16U} << 20U);
  const std::string yaml =
      square_image(128) + "objects: []\noutputs: {position: npy}\nvariants: endless";
  FrameStream stream(job_of(yaml, {.allows_endless = true}), device, {1});
  for (int i = 0; i < 400; ++i)
    EXPECT_EQ(stream.next().value_or(FrameBatch{}).entry(0)["index"], i);
  EXPECT_THAT(stream.take_warnings(), testing::IsEmpty());
}

TEST_P(Streams, TwoDevicesAndManySmallShardsGiveOneDevicesFrames) {
  for (const char* name : {"a", "b", "c", "d", "e"})
    write(fmt::format("{}.obj", name),
          fmt::format("v 0 0 0\nv 1 0 0\nv 0 1 {}\nf 1 2 3", *name % 8));
  write("f.obj", "f 1 2 3");
  const Job job = load_job(path(""), {.views = "3", .size = "8"});
  const std::unique_ptr<Device> second = open_device(GetParam()).device;
  const std::array both{&device(), second.get()};
  EXPECT_EQ(write_dataset(path("one"), job, std::span(both).first(1)).rendered, 15);
  const RenderReport report = write_dataset(path("two"), job, both);
  EXPECT_EQ(report.rendered, 15);
  EXPECT_EQ(report.skipped_assets, 1);

  // Each of these finds that the other has done a shard since it last looked.
  DatasetRenderer a(path("many"), job, both, {});
  DatasetRenderer b(path("many"), job, both, {});
  EXPECT_EQ(a.render({0, 4}).rendered + b.render({1, 4}).rendered + a.render({2, 4}).rendered +
                b.render({3, 4}).rendered,
            15);
  EXPECT_EQ(a.render({3, 4}).rendered + b.render({2, 4}).rendered, 0);
  for (const std::string name : {"two", "many"}) {
    EXPECT_EQ(folder_contents(path(name) / "rgb"), folder_contents(path("one/rgb")));
    DatasetReader dataset(path(name));
    EXPECT_THAT(check_dataset(dataset).problems, testing::IsEmpty());
  }
}

TEST_P(Streams, ADeviceThatFailsStopsTheOthersAndGivesItsOwnError) {
  const std::unique_ptr<Device> small = open_device(GetParam()).device;
  small->set_memory_limit(1);
  NullSink sink;
  const auto job = job_of(knots + "variants: 1000000000");
  EXPECT_THROW(RendererGroup(std::array{&device(), small.get()}, *job).run(sink, {}), OutOfMemory);
}

void add_frames(const Selection& selection, std::multiset<std::pair<uint64_t, uint64_t>>& frames) {
  for (auto run = selection.next(0); run; run = selection.next(run->variant + 1)) {
    for (uint64_t view = run->first; view < run->end; ++view) frames.emplace(run->variant, view);
  }
}

TEST(Selection, ThePartsOfAShardHoldEachOfItsFramesOnce) {
  for (const char* object : {"shape: cube", "mesh: {each: [a.obj]}",
                             "mesh: {each: [a.obj, b.obj, c.obj, d.obj, e.obj]}"}) {
    for (const int views : {1, 7}) {
      const Job job(
          parse_document(fmt::format("objects: [{{{}}}]\ncameras: [{{sphere: {}}}]\nvariants: 3",
                                     object, views),
                         "job"),
          "");
      for (uint64_t i = 0; i < 24; ++i) {
        const Shard shard{i % (i / 4 + 1), i / 4 + 1};
        std::multiset<std::pair<uint64_t, uint64_t>> whole;
        std::multiset<std::pair<uint64_t, uint64_t>> parts;
        add_frames(Selection::of(job, shard), whole);
        for (uint64_t part = 0; part <= i % 4; ++part)
          add_frames(Selection::of(job, shard, {part, i % 4 + 1}), parts);
        EXPECT_EQ(parts, whole) << object << views << " " << i;
      }
    }
  }
}

TEST(Devices, AListNamesEachGpu) {
  EXPECT_THAT(list_devices("cuda:0, 2,cuda:0"), testing::ElementsAre("cuda:0", "cuda:2", "cuda:0"));
  EXPECT_THAT(list_devices("auto"), testing::ElementsAre("auto"));
  for (const char* bad : {"cuda:", "cuda:0,", "cuda:0,cpu", "cuda:-1"})
    EXPECT_THAT(input_error_of([&] { list_devices(bad); }), HasSubstr("as in cuda:0 or cuda:0,1"));
}

}  // namespace

}  // namespace shadekiln
