#include "host/job/defaults.h"

#include <algorithm>

namespace shadekiln {
namespace {

// The studio is fixed in the world, so that the views of an asset agree with each other: even light
// from all around, a soft key, and a fill from behind and below. At distance 3, a 40 degree view
// just holds the unit sphere.
constexpr const char* kDefaults = R"({
  "seed": 0,
  "image": {"width": 512, "height": 512, "background": "transparent", "tonemap": "none"},
  "render": {"method": "raster", "samples": 4, "shadows": true, "bounces": 0, "precision": "f32"},
  "lights": [
    {"type": "environment", "radiance": 0.25},
    {"type": "directional", "from": [-0.55, 0.75, 0.6], "irradiance": 1.9, "angular_size": 25},
    {"type": "directional", "from": [0.6, -0.15, -0.75], "irradiance": 1.2, "angular_size": 40}],
  "cameras": [{"sphere": 24, "distance": 3, "fov_y": 40}],
  "outputs": {"rgb": "png"}
})";

void add_missing(Node& map, const Node& defaults) {
  for (const Node& fallback : defaults.children) {
    if (map.find(fallback.key) == nullptr) map.children.push_back(fallback);
  }
}

void complete_section(Node& section, const Node& defaults) {
  for (Node* value : alternatives_of(section)) {
    if (value->kind == Node::Kind::kMap) add_missing(*value, defaults);
  }
}

}  // namespace

void add_defaults(Node& job) {
  const Node defaults = document_from_json(Json::parse(kDefaults), "the defaults");
  for (Node& section : job.children) {
    if (section.key == "image" || section.key == "render")
      complete_section(section, *defaults.find(section.key));
  }
  add_missing(job, defaults);
}

}  // namespace shadekiln
