// Whole frames under each subsurface technique, with its extra passes.
#include "bench/suite.h"
#include "jobs.h"

namespace shadekiln {
namespace {

/// The light follows the camera, so no frame can use another's maps.
constexpr const char* kOneLight = R"(
render: {samples: 1}
objects: [{}]
lights: [{type: directional, space: camera}]
cameras: [{orbit: 1, elevation: 15}]
)";

void time_technique(benchmark::State& state, Device& device, const Json& object,
                    const Json& to_light) {
  const int frames = !device.is_gpu() ? 1 : object["material"]["model"] == "random_walk" ? 16 : 256;
  time_job(
      state, device,
      job_from(kOneLight, {"objects.0=" + to_text(object), "lights.0.from=" + to_text(to_light),
                           fmt::format("cameras.0.orbit={}", frames)}));
}

}  // namespace

void register_subsurface() {
  const Json study = Json::parse(subsurface_yaml);
  for (const auto& technique : study["techniques"].items()) {
    size_t number = 0;
    for (const Json& scene : study["scenes"]) {
      register_on_devices(
          fmt::format("subsurface/{}/{}", technique.key(), number++),
          [scene, material = technique.value()](benchmark::State& state, Device& device) {
            time_technique(state, device, {{"shape", scene["shape"]}, {"material", material}},
                           scene["to_light"]);
          });
    }
    register_on_devices("head/" + technique.key(), [given = technique.value()](
                                                       benchmark::State& state, Device& device) {
      Json material = given;
      if (material.contains("preset")) material["mm_per_unit"] = 250;
      time_technique(state, device,
                     {{"mesh", bench_asset("bench/head/LeePerrySmith.glb").string()},
                      {"normalize", true},
                      {"material", material}},
                     {-1, 0.5, 0.2});
    });
  }
}

}  // namespace shadekiln
