// A material as a job or an asset describes it, before any file is read.
#pragma once

#include <map>
#include <optional>

#include "host/spec/file_reference.h"
#include "host/spec/range.h"
#include "kernels/models/support/parameter.h"
#include "kernels/texture/texture_view.h"

namespace shadekiln {

struct ModelEntry;

struct TextureSpec {
  FileReference file;
  std::optional<int> channel;  ///< 0 to 3. By default a number reads red, and the rest read RGB.
  std::optional<bool> srgb;    ///< By default, true on a colour.
  bool flip_v = false;
  int uv_set = 0;
  /// From UVs, whose v runs up, to where the image spans 0 to 1 from its top left corner.
  glm::dmat3x2 to_image{1, 0, 0, -1, 0, 0};
  TextureSampler sampler{};
  Vec3d tint{1};
  double bias = 0;
  std::optional<uint32_t>
      image{};  ///< Its position among an asset's own images, in place of `file`

  void place(const Vec2d& scale, const Vec2d& offset) {
    const double down = flip_v ? 1 : -1;
    to_image = {scale.x, 0, 0, scale.y * down, offset.x, offset.y * down};
  }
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

inline constexpr Parameter kOcclusion =
    number("occlusion", 1, 0, 1, "a factor on environment and indirect light");
inline constexpr Parameter kOpacity = number("opacity", 1, 0, 1, "the share of rays that it stops");
inline constexpr Parameter kAlphaCutoff =
    number("alpha_cutoff", -1, 0, 1e9, "makes it a hole below this opacity, and else opaque")
        .for_whole_object();
inline constexpr Parameter kDoubleSided{
    "double_sided", ParameterKind::kFlag, "the camera sees its back", {1, 1, 1}};
inline constexpr std::array kCommonParameters{kEmission, kNormalMap,   kOcclusion,
                                              kOpacity,  kAlphaCutoff, kDoubleSided};

/// A table's texels are multiplied by albedo and specular, and hold the effect of everything else.
inline bool is_baked_in(const Parameter& parameter) {
  return parameter.name != kAlbedo.name && parameter.name != kSpecular.name;
}

struct MaterialSpec {
  const ModelEntry* model = nullptr;  ///< Null leaves the choice to the mesh.
  std::map<std::string, ParameterValue, std::less<>> values;
  bool multiplies_vertex_colors =
      false;  ///< Else they only stand in for an albedo with no texture.

  /// Null if it has no value.
  [[nodiscard]] const ParameterValue* find(std::string_view name) const {
    const auto found = values.find(name);
    return found == values.end() ? nullptr : &found->second;
  }

  ParameterValue& operator[](std::string_view name) { return values[std::string(name)]; }
};

}  // namespace shadekiln
