#include "host/job/scene_spec.h"

namespace shadekiln {
namespace {

LightSpec read_light(const Value& value) {
  if (!value.find("type"))
    value.allow_keys({"type", "space", "from", "irradiance", "position", "intensity"});
  LightSpec light{};
  light.type =
      static_cast<LightType>(value.at("type").choice("light type", {"directional", "point"}));
  if (light.type == LightType::kDirectional) {
    value.allow_keys({"type", "space", "from", "irradiance"});
    light.place = value.at("from").direction();
    light.power = value.triple_or("irradiance", kPi, kNotNegative);
  } else {
    value.allow_keys({"type", "space", "position", "intensity"});
    light.place = value.at("position").vector();
    light.power = value.at("intensity").triple(kNotNegative);
  }
  light.follows_camera = value.choice_or("space", false, {"world", "camera"});
  return light;
}

}  // namespace

std::vector<LightSpec> read_lights(const Value& lights) {
  std::vector<LightSpec> specs;
  for (const Value& light : lights.list()) specs.push_back(read_light(light));
  return specs;
}

}  // namespace shadekiln
