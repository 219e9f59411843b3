// The workload "views": many cameras around one mesh, through the code that `render` uses.
#include "bench/meshes.h"
#include "bench/suite.h"
#include "jobs.h"

namespace shadekiln {

void register_views() {
  for (const char* mesh : {"spot", "bunny", "bunny16"}) {
    for (const int size : {128, 512, 1024}) {
      register_on_devices(
          fmt::format("views/{}/{}", mesh, size), [=](benchmark::State& state, Device& device) {
            const int views = device.is_gpu() ? 2048 * (1024 / size) : 16;
            Node document = parse_document(views_yaml, "views.yaml");
            assign(document, "objects.0.mesh=" + to_text(workload_mesh(mesh).string()));
            assign(document, fmt::format("image={{width: {0}, height: {0}}}", size));
            assign(document, fmt::format("cameras.0.sphere={}", views));
            time_job(state, device, Job(std::move(document), ""));
          });
    }
  }
}

void register_light_sweep() {
  constexpr int kFrames = 96;
  for (const bool sweeps_lights : {false, true}) {
    register_on_devices(sweeps_lights ? "sweep/lights" : "sweep/views", [=](benchmark::State& state,
                                                                            Device& device) {
      time_job(state, device,
               job_from(views_yaml,
                        {"objects.0.mesh=" + to_text(workload_mesh("bunny16").string()),
                         fmt::format("cameras.0.sphere={}", sweeps_lights ? 1 : kFrames),
                         sweeps_lights
                             ? fmt::format("lights.0.from={{each: {{hemisphere: {}}}}}", kFrames)
                             : "lights.0.from=[1, 1, 1]"}));
    });
  }
}

}  // namespace shadekiln
