// A material as a job or an asset describes it, before any file is read.
#pragma once

#include <map>
#include <optional>

#include "host/job/input_files.h"
#include "host/models/catalog.h"

namespace shadekiln {

struct TextureSpec {
  FileReference file;
  std::optional<int> channel;  ///< 0 to 3. By default a number reads red, and the rest read RGB.
  std::optional<bool> srgb;    ///< By default, true on a colour.
  bool flip_v = false;
  Vec2d uv_scale{1};
  Vec2d uv_offset{0};
  Vec3d tint{1};
};

struct ParameterValue {
  Vec3d constant{0};  ///< Numbers and flags fill all three. For a table, 1 means baked.
  std::optional<TextureSpec> texture;
};

/// Every material takes these beside its model's parameters.
inline constexpr Parameter kEmission{"emission", ParameterKind::kColor, "emitted radiance", {},
                                     0,          Range::kLargest};
inline constexpr Parameter kNormalMap{
    "normal_map", ParameterKind::kDirection, "a tangent-space normal", {}, -10, 10};

/// A table's texels are multiplied by albedo and specular, and hold the effect of everything else.
inline bool is_baked_in(const Parameter& parameter) {
  return parameter.name != kAlbedo.name && parameter.name != kSpecular.name;
}

struct MaterialSpec {
  const ModelEntry* model = nullptr;                  ///< Null leaves the choice to the mesh.
  std::map<std::string_view, ParameterValue> values;  ///< Keys point into the parameter tables.
};

/// `default_model` is the one that the parameters are checked against if the material names none.
MaterialSpec read_material(const Value& material, const ModelEntry& default_model,
                           InputFiles& files);

}  // namespace shadekiln
