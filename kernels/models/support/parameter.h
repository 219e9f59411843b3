// How a model declares its parameters. The job reader, `models` and the reference page read these.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace shadekiln {

/// Each kind's comment gives the type of its field in the model's `Parameters<T>`.
enum class ParameterKind : uint8_t {
  kColor,      ///< Rgb<T>
  kNumber,     ///< T
  kDirection,  ///< Vec3<T>, in the local frame
  kSpace,      ///< bool; says that the direction just before it was given in world space
  kFlag,       ///< bool
  kTable,      ///< Table
  kChoice,     ///< bool; says that the second of its two `choices` was made
};

/// Whether it has three components.
constexpr bool is_wide(ParameterKind kind) {
  return kind == ParameterKind::kColor || kind == ParameterKind::kDirection;
}

struct Parameter {
  std::string_view name;
  ParameterKind kind;
  std::string_view meaning;
  std::array<double, 3> fallback{};
  double low = 0;
  double high = 1;
  std::array<std::string_view, 2> choices{};
  bool per_object = false;  ///< It cannot be a texture.
  bool measured = false;    ///< A render finds its value, so only `eval` takes one.

  [[nodiscard]] constexpr Parameter with_default(double value) const {
    Parameter copy = *this;
    copy.fallback = {value, value, value};
    return copy;
  }

  [[nodiscard]] constexpr Parameter with_meaning(std::string_view text) const {
    Parameter copy = *this;
    copy.meaning = text;
    return copy;
  }

  [[nodiscard]] constexpr Parameter for_whole_object() const {
    Parameter copy = *this;
    copy.per_object = true;
    return copy;
  }
};

constexpr Parameter color(std::string_view name, std::array<double, 3> fallback,
                          std::string_view meaning) {
  return {name, ParameterKind::kColor, meaning, fallback};
}

constexpr Parameter number(std::string_view name, double fallback, double low, double high,
                           std::string_view meaning) {
  return {name, ParameterKind::kNumber, meaning, {fallback, fallback, fallback}, low, high};
}

/// A rate for each channel, per scene unit.
constexpr Parameter coefficient(std::string_view name, std::array<double, 3> fallback,
                                std::string_view meaning) {
  return {name, ParameterKind::kColor, meaning, fallback, 0, 1e9};
}

/// `difference` says what the tutorial shader does otherwise.
constexpr Parameter as_published(std::string_view difference) {
  return {"as_published", ParameterKind::kFlag, difference};
}

inline constexpr double kDefaultAlbedo = 0.8;
inline constexpr Parameter kAlbedo =
    color("albedo", {kDefaultAlbedo, kDefaultAlbedo, kDefaultAlbedo}, "ρ, the diffuse colour");
inline constexpr Parameter kSpecular =
    color("specular", {0.5, 0.5, 0.5}, "C, the highlight's colour");
inline constexpr Parameter kRoughness =
    number("roughness", 0.5, 0, 1, "perceptual roughness; α = max(roughness², 0.001)");
inline constexpr Parameter kAnisotropy =
    number("anisotropy", 0.5, -0.9, 0.9,
           "a; α is scaled by 1 + a along the tangent and by 1 − a across it");
inline constexpr Parameter kShininess =
    number("shininess", 32, 0, 10000, "p, the highlight's exponent");
inline constexpr Parameter kWrap =
    number("wrap", 0.5, 0, 1, "w, how far light reaches past the terminator");

/// No model has more parameters than this.
inline constexpr int kMaxParameters = 8;

}  // namespace shadekiln
