#include "host/job/read_material.h"

#include <algorithm>

#include "host/job/media_presets.h"

namespace shadekiln {
namespace {

TextureSpec read_texture(const Value& value, InputFiles& files) {
  TextureSpec texture;
  if (!value.is_map()) {
    texture.file = files.resolve(value);
    return texture;
  }
  value.allow_keys({"texture", "channel", "color_space", "flip_v", "uv_scale", "tint"});
  texture.file = files.resolve(value.at("texture"));
  if (const auto channel = value.find("channel")) {
    texture.channel = channel->is_word() ? channel->choice("channel", {"r", "g", "b", "a"})
                                         : channel->integer(0, 3);
  }
  if (const auto space = value.find("color_space")) {
    texture.srgb = space->choice("color_space", {"linear", "srgb"}) == 1;
  }
  texture.flip_v = value.flag_or("flip_v", false);
  texture.place(value.find("uv_scale") ? value.at("uv_scale").pair() : Vec2d(1), Vec2d(0));
  texture.tint = value.triple_or("tint", 1, kNotNegative);
  return texture;
}

bool names_texture(const Value& value) {
  return value.is_map() || (value.is_word() && std::filesystem::path(value.text()).has_extension());
}

ParameterValue read_parameter(const Value& value, const Parameter& parameter, InputFiles& files) {
  const auto constant = [](auto number) { return ParameterValue{Vec3d(number), {}}; };
  if (parameter.kind == ParameterKind::kFlag) return constant(value.flag());
  if (parameter.kind == ParameterKind::kSpace)
    return constant(value.choice("space", {"tangent", "world"}));
  if (parameter.kind == ParameterKind::kChoice)
    return constant(value.choice(parameter.name, names_in(parameter.choices)));
  if (names_texture(value)) {
    if (parameter.per_object)
      throw value.error("this holds for the whole object, so it cannot be a texture");
    TextureSpec texture = read_texture(value, files);
    if (parameter.name == "ramp") texture.srgb = texture.srgb.value_or(true);
    return {Vec3d(0), texture};
  }
  if (parameter.name == kNormalMap.name) throw value.error("expected the name of an image");

  const Range range{parameter.low, parameter.high};
  switch (parameter.kind) {
    case ParameterKind::kTable: return constant(value.choice("table", {"none", "baked"}));
    case ParameterKind::kColor: return constant(value.triple(range));
    case ParameterKind::kDirection: return constant(value.vector(range));
    default: return constant(value.number(range));
  }
}

const ModelEntry& read_model(const Value& name) {
  return all_models()[name.choice("model", model_names())];
}

void refuse_textures_in_baked_table(const Value& material, const MaterialSpec& spec,
                                    const ModelEntry& model) {
  const auto baked = std::ranges::find_if(model.parameters, [&](const Parameter& parameter) {
    return parameter.kind == ParameterKind::kTable && spec.values.contains(parameter.name) &&
           spec.find(parameter.name)->constant.x > 0;
  });
  if (baked == model.parameters.end()) return;
  for (const Parameter& parameter : model.parameters) {
    if (is_baked_in(parameter) && spec.values.contains(parameter.name) &&
        spec.find(parameter.name)->texture) {
      throw material.at(parameter.name)
          .error("a baked table holds one value of this parameter, so it cannot be a texture");
    }
  }
}

}  // namespace

MaterialSpec read_material(const Value& material, const ModelEntry& default_model,
                           InputFiles& files) {
  MaterialSpec spec;
  Names keys{"model"};
  for (const Parameter& parameter : kCommonParameters) keys.push_back(parameter.name);
  const auto allow_parameters_of = [&](const ModelEntry& model) {
    for (const std::string_view key : model.parameter_names()) {
      if (std::ranges::count(keys, key) == 0) keys.push_back(key);
    }
  };
  if (const auto name = material.find("model")) {
    spec.model = &read_model(*name);
    for (const Value& other : name->alternatives()) allow_parameters_of(read_model(other));
  } else {
    allow_parameters_of(default_model);
  }
  material.allow_keys(keys, "parameter");

  const ModelEntry& model = spec.model != nullptr ? *spec.model : default_model;
  const auto read = [&](const Parameter& parameter) {
    if (const auto value = material.find(parameter.name)) {
      spec[parameter.name] = read_parameter(*value, parameter, files);
    }
  };
  std::ranges::for_each(model.parameters, read);
  std::ranges::for_each(kCommonParameters, read);
  if (model.info.subsurface != Subsurface::kNone) apply_preset(material, model, spec);
  refuse_textures_in_baked_table(material, spec, model);
  return spec;
}

}  // namespace shadekiln
