#include "host/scene/scene.h"
#include "host/verify/test_cases.h"
#include "tests/support/rendering.h"
#include "tests/support/test_kernels.h"

namespace shadekiln {
namespace {

class Bvh : public RenderTest {
 protected:
  void load(const std::string& objects) {
    assets_.emplace(device(), Warn());
    scene_ = load_scene(Job(parse_document("objects: " + objects, "job.yaml"), path("")).variant(0),
                        *assets_);
  }

  std::vector<RayHit> trace(const std::vector<Ray>& rays, bool brute_force) {
    const std::unique_ptr<Queue> queue = device().make_queue();
    const Buffer<BvhNode> nodes(device(), *queue, scene_.bvh.nodes);
    const Buffer<BvhInstance> instances(device(), *queue, scene_.bvh.instances);
    const Buffer<Ray> on_device(device(), *queue, rays);
    const Buffer<RayHit> hits(device(), rays.size());
    const SceneBvh bvh{nodes.data(), instances.data(), static_cast<uint32_t>(instances.size())};
    trace_rays(queue->executor(), {bvh, brute_force, on_device.data(), hits.data()}, rays.size());
    return hits.download(*queue);
  }

  void expect_brute_force_hits(double reach) {
    std::vector<Ray> rays;
    const Vectors draws = random_triples(1200, 1);
    for (size_t i = 0; i < draws.size(); i += 2) {
      const Vec3d origin = (draws[i] * 2.0 - 1.0) * reach;
      // Every fourth runs along an axis.
      const Vec3d direction =
          i % 8 == 0 ? glm::dmat3(1)[static_cast<int>(i % 3)] : draws[i + 1] - 0.5 - origin;
      rays.push_back({origin, direction});
    }
    const std::vector<RayHit> expected = trace(rays, true);
    const std::vector<RayHit> found = trace(rays, false);
    EXPECT_LT(std::ranges::count_if(expected, &RayHit::missed), 500);
    for (size_t i = 0; i < rays.size(); ++i) {
      ASSERT_EQ(std::tie(found[i].instance, found[i].triangle),
                std::tie(expected[i].instance, expected[i].triangle))
          << "ray " << i;
      ASSERT_NEAR(found[i].t, expected[i].t, 1e-4 * expected[i].t);
    }
  }

  struct TreeShape {
    int height = 0;
    double area = 0;  ///< Of all its nodes
  };

  /// Of the first mesh's tree, from one of its nodes down.
  TreeShape shape_under(uint32_t index) {
    BvhNode node;
    const std::unique_ptr<Queue> queue = device().make_queue();
    queue->copy(&node, scene_.bvh.instances[0].mesh.nodes + index, sizeof(node));
    queue->wait();
    Box bounds{Vec3f(FLT_MAX), Vec3f(-FLT_MAX)};
    for (int axis = 0; axis < 3; ++axis) {
      bounds.low[axis] = std::ranges::min(node.sides[axis][0].at);
      bounds.high[axis] = std::ranges::max(node.sides[axis][1].at);
    }
    TreeShape shape{1, bounds.half_area()};
    if (index == 0) root_area_ = shape.area;
    for (const NodeRef inner : node.children.at) {
      if (inner < 0) continue;
      const TreeShape child = shape_under(inner);
      shape = {max(shape.height, child.height + 1), shape.area + child.area};
    }
    return shape;
  }

  /// How many nodes a random line through the mesh's own box meets, on average.
  double visits_in_first_mesh() {
    const double area = shape_under(0).area;
    return area / root_area_;
  }

 private:
  double root_area_ = 0;
  std::optional<AssetCache> assets_;
  Scene scene_{};
};
TEST_ON_BOTH_DEVICES(Bvh);

TEST_P(Bvh, AgreesWithBruteForce) {
  load(
      "[{shape: torus, rotate: [30, 0, 10]}, {shape: cone, scale: [-0.3, 1, 0.5]}, {shape: cube, "
      "scale: 0.2, translate: [1, 0, 0]}, {shape: plane}]");
  expect_brute_force_hits(2);
}

TEST_P(Bvh, AgreesWithBruteForceOverManyInstances) {
  std::string objects;
  for (const Vec3d& u : random_triples(600, 2)) {
    objects += fmt::format("{{shape: cube, scale: 0.05, rotate: {}, translate: {}}},",
                           yaml_of(u * 900.0), yaml_of(u * 2.0 - 1.0));
  }
  load("[" + objects + "]");
  expect_brute_force_hits(1.5);
}

TEST_P(Bvh, StaysShallowOnHostileMeshes) {
  std::string same = "v -1 -1 0\nv 1 -1 0\nv 0 1 0\n";
  std::string nested;
  for (int i = 0; i < 3000; ++i) {
    same += i % 3 == 0 ? "f 1 1 2\n" : "f 1 2 3\n";
    nested += fmt::format("v -{0} -{0} {1}\nv {0} -{0} {1}\nv 0 {0} {1}\nf -1 -2 -3\n",
                          std::pow(0.99, i), i * 1e-4);
  }
  for (const std::string& mesh : {same, nested}) {
    write("hostile.obj", mesh);
    load("[{mesh: hostile.obj}]");
    EXPECT_LE(shape_under(0).height, kMaxBvhHeight);
    expect_brute_force_hits(1);
  }
}

TEST_P(Bvh, KeepsItsQuality) {
  load("[{shape: knot}]");
  EXPECT_LT(visits_in_first_mesh(), 26);
}

TEST_P(Bvh, NoRayEscapesAClosedMesh) {
  // Rays aim at every vertex and at the middle of every edge, where gaps would be.
  const Mesh sphere = build_mesh(make_shape(Shape::kSphere), NormalMode::kAuto);
  for (const float scale : {0.001F, 1.0F, 10'000.0F}) {
    load(fmt::format("[{{shape: sphere, scale: {}}}]", scale));
    std::vector<Ray> rays;
    for (const Vec3f& origin : {Vec3f(0), Vec3f(0.3, -0.2, 0.6)}) {
      for (const Triangle& t : sphere.triangles) {
        const Vec3f a = sphere.vertices[t.a].position;
        for (const Vec3f& target : {a, (a + sphere.vertices[t.b].position) / 2.0F,
                                    (a + sphere.vertices[t.c].position) / 2.0F}) {
          rays.push_back({origin * scale, target - origin});
        }
      }
    }
    EXPECT_EQ(std::ranges::count_if(trace(rays, false), &RayHit::missed), 0) << scale;
  }
}

TEST_P(Bvh, TracingAndRasterisingAgreeOnRealMeshes) {
  REQUIRE_TEST_ASSETS();
  for (const char* mesh : {"bench/bunny.ply", "bench/spot/spot.obj", "bench/igea.ply"}) {
    const std::vector<Picture> pictures = render_all(
        square_image(192, 1, "method: {each: [raster, trace]}") +
        fmt::format(
            "objects: [{{mesh: '{}', normalize: true}}]\ncameras: [{{azimuth: 30, elevation: 20}}]",
            (test_assets() / mesh).string()));
    const auto alike = std::ranges::count_if(pictures[0].pixels(), [&](const Vec2i& pixel) {
      return std::abs(pictures[0].depth(pixel) - pictures[1].depth(pixel)) < 1e-4;
    });
    EXPECT_GE(alike, 0.997 * 192 * 192) << mesh;
  }
}

}  // namespace
}  // namespace shadekiln
