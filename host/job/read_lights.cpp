#include "host/job/read_lights.h"

#include "host/spec/camera.h"

namespace shadekiln {
namespace {

void allow_light_keys(const Value& light, Names keys) {
  keys.insert(keys.end(), {"type", "space", "count"});
  light.allow_keys(keys);
}

glm::dmat3 read_aim(const Value& light, const Vec3d& position) {
  const Vec3d forward = unit(light.vector_or("look_at", Vec3d(0)) - position);
  if (forward == Vec3d(0)) throw light.error("position and look_at are the same point");
  return axes_facing(forward, light.find("up") ? light.at("up").direction() : Vec3d(0, 1, 0));
}

void read_directional(const Value& value, LightSpec& light) {
  allow_light_keys(value, {"from", "irradiance", "angular_size"});
  light.place = value.at("from").direction();
  light.power = value.triple_or("irradiance", kPi, kNotNegative);
  light.size = sin_pi(value.number_or("angular_size", 0, {0, 180}) / 360);
}

void read_point_or_spot(const Value& value, LightSpec& light) {
  const bool spot = light.type == LightType::kSpot;
  allow_light_keys(value,
                   spot ? Names{"position", "intensity", "radius", "look_at", "angle", "softness"}
                        : Names{"position", "intensity", "radius"});
  light.place = value.at("position").vector();
  light.power = value.at("intensity").triple(kNotNegative);
  light.size = value.number_or("radius", 0, kNotNegative);
  if (!spot) return;
  light.axes = read_aim(value, light.place);
  const double angle = value.number_or("angle", 30, {0, 180});
  light.outer_cosine = cos_pi(angle / 180);
  light.inner_cosine = cos_pi(angle * (1 - value.number_or("softness", 0.1, {0, 1})) / 180);
}

void read_area(const Value& value, LightSpec& light) {
  allow_light_keys(value, {"position", "look_at", "up", "size", "radiance"});
  light.place = value.at("position").vector();
  light.power = value.at("radiance").triple(kNotNegative);
  light.axes = read_aim(value, light.place);
  const Vec2d size = value.find("size") ? value.at("size").pair({1 / Range::kLargest}) : Vec2d(1);
  light.axes[0] *= size.x / 2;
  light.axes[1] *= size.y / 2;
}

void read_environment_light(const Value& value, LightSpec& light, InputFiles& files) {
  allow_light_keys(value, {"map", "radiance", "rotate"});
  light.power = value.triple_or("radiance", 1, kNotNegative);
  if (const auto map = value.find("map")) light.map = files.resolve(*map);
  if (const auto rotate = value.find("rotate")) {
    light.axes =
        rotation_from_degrees(rotate->is_list() ? rotate->vector() : Vec3d(0, rotate->number(), 0));
  }
}

LightSpec read_light(const Value& value, InputFiles& files) {
  const size_t type = value.at("type").choice(
      "light type", {"directional", "point", "spot", "area", "environment", "asset"});
  if (value.at("type").text() == "asset") {
    value.allow_keys({"type", "gain"});
    return {
        {.type = LightType::kPoint, .power = value.triple_or("gain", 1, kNotNegative)}, {}, true};
  }
  LightSpec light{{static_cast<LightType>(type)}};
  switch (light.type) {
    case LightType::kDirectional: read_directional(value, light); break;
    case LightType::kArea: read_area(value, light); break;
    case LightType::kEnvironment: read_environment_light(value, light, files); break;
    default: read_point_or_spot(value, light);
  }
  light.follows_camera = value.choice_or("space", false, {"world", "camera"});
  return light;
}

}  // namespace

std::vector<LightSpec> read_lights(const Value& lights, InputFiles& files) {
  std::vector<LightSpec> specs;
  for (const Value& light : lights.list()) {
    const int count = light.integer_or("count", 1, 0, kMaxLights);
    if (specs.size() + count > kMaxLights)
      throw light.error(fmt::format("a scene has at most {} lights", kMaxLights));
    for (int copy = 0; copy < count; ++copy)
      specs.push_back(read_light(light.find("count") ? light.copy(copy) : light, files));
  }
  return specs;
}

}  // namespace shadekiln
