// Building a BVH, tracing rays, and the workload "paths".
#include "bench/meshes.h"
#include "bench/suite.h"
#include "host/render/memory_sink.h"
#include "jobs.h"

namespace shadekiln {
namespace {

std::string mesh_assignment(std::string_view name) {
  return "objects.0.mesh=" + to_text(workload_mesh(name).string());
}

/// From a mesh on the device to its finished tree, with the allocation of the working memory.
void time_bvh_build(benchmark::State& state, Device& device, const char* name) {
  const auto mesh = bench_assets(device).mesh(
      job_from(views_yaml, {mesh_assignment(name)}).variant(0).scene.objects[0]);
  const std::unique_ptr<Queue> queue = device.make_queue();
  const auto build = [&] {
    std::vector<Buffer<std::byte>> tree;
    BvhBuilder(device, *queue).build(mesh->view, [&](size_t bytes) {
      return tree.emplace_back(device, bytes).data();
    });
  };
  build();
  for ([[maybe_unused]] const auto iteration : state) state.SetIterationTime(queue->time(build));
}

/// "views" at 512², traced and with shadows. The time includes shading.
void time_rays(benchmark::State& state, Device& device, const char* mesh) {
  std::vector<std::string> settings{mesh_assignment(mesh), "render={method: trace, samples: 1}",
                                    "objects.0.material={model: lambert}",
                                    fmt::format("cameras.0.sphere={}", device.is_gpu() ? 256 : 4)};
  time_job(state, device, job_from(views_yaml, settings));

  // Each pixel has a primary ray, and a shadow ray if its normal faces the light.
  settings.emplace_back("outputs={normal: npy}");
  const std::vector<RenderedFrame> frames =
      render_to_memory(device, job_from(views_yaml, settings));
  double rays = 0;
  for (const RenderedFrame& frame : frames) {
    const auto* normals = reinterpret_cast<const Vec3f*>(frame.images.at(Output::kNormal).data());
    for (int i = 0; i < frame.size.x * frame.size.y; ++i)
      rays += dot(normals[i], Vec3f(1)) > 0 ? 2 : 1;
  }
  state.counters["rays_per_second"] = {rays, benchmark::Counter::kIsIterationInvariantRate};
}

}  // namespace

void register_tracing() {
  using benchmark::State;
  for (const char* mesh : {"bunny", "bunny16"}) {
    register_on_devices(fmt::format("bvh/{}", mesh),
                        [=](State& state, Device& device) { time_bvh_build(state, device, mesh); });
    register_on_devices(fmt::format("rays/{}", mesh),
                        [=](State& state, Device& device) { time_rays(state, device, mesh); });
  }
  const auto samples = [](const Device& device) {
    return fmt::format("render.samples={}", device.is_gpu() ? 256 : 16);
  };
  register_on_devices("paths/cornell_box", [=](State& state, Device& device) {
    time_job(state, device, job_from(cornell_box_yaml, {samples(device)}));
  });
  register_on_devices("paths/bunny_park", [=](State& state, Device& device) {
    const std::string map =
        "lights.0.map=" + to_text(bench_asset("env/rooitou_park_1k.hdr").string());
    time_job(state, device,
             job_from(bunny_park_yaml, {mesh_assignment("bunny"), map, samples(device)}));
  });
}

}  // namespace shadekiln
