// Which images a job wants of each frame, and in which files.
#pragma once

#include <array>

#include "host/job/value.h"
#include "kernels/encode/quantity.h"

namespace shadekiln {

enum class FileType : uint8_t { kPng, kPng16, kJpg, kNpy, kExr, kHdr, kJson };
inline constexpr std::array<std::string_view, 7> kFileTypeNames{"png", "png16", "jpg", "npy",
                                                                "exr", "hdr",   "json"};

enum class Output : uint8_t {
  kRgb,
  kRadiance,
  kDepth,
  kNormal,
  kInstance,
  kMask,
  kShadow,
  kThickness,
  kNormalCamera,
  kPosition,
  kUv,
  kAlbedoMap,
  kRoughnessMap,
  kMetallicMap,
  kBoxes
};

struct OutputInfo {
  std::string_view name;
  Quantity quantity;
  int channels;
  std::string_view file_types;  ///< With spaces between them
  std::string_view meaning;
};

/// In the order of Output.
inline constexpr std::array<OutputInfo, 15> kOutputs{{
    {"rgb", Quantity::kDisplay, 4, "png png16 jpg", "sRGB, straight alpha"},
    {"radiance", Quantity::kReal, 3, "npy exr hdr", "linear, the mean over the pixel's samples"},
    {"depth", Quantity::kLength, 1, "npy exr png16",
     "along the camera's z axis; as png16, multiply by the frame's scales.depth"},
    {"normal", Quantity::kDirection, 3, "npy exr png png16",
     "world space, on the camera's side; as png or png16, (n + 1) / 2"},
    {"instance", Quantity::kId, 1, "npy png16", "the object's id"},
    {"mask", Quantity::kFlag, 1, "png npy", "255 as png and 1 as npy"},
    {"shadow", Quantity::kFraction, 1, "png png16 npy exr",
     "the share of direct light that does not reach the surface"},
    {"thickness", Quantity::kLength, 1, "npy exr png16",
     "how far the first light with one direction travels inside the object; as png16, multiply by "
     "the frame's scales.thickness"},
    {"normal_camera", Quantity::kDirection, 3, "npy exr png png16",
     "as normal, with x right, y up and z towards the viewer"},
    {"position", Quantity::kReal, 3, "npy exr", "world space"},
    {"uv", Quantity::kReal, 2, "npy exr", "v runs up the texture"},
    {"albedo", Quantity::kColor, 3, "png png16 npy exr", "sRGB as png or png16, else linear"},
    {"roughness", Quantity::kFraction, 1, "png png16 npy exr", "linear"},
    {"metallic", Quantity::kFraction, 1, "png png16 npy exr", "linear"},
    {"boxes", Quantity::kId, 1, "json", "x, y, width and height of each id's pixels"},
}};

struct OutputSpec {
  Output output;
  FileType type;
  /// Scene units per step of a length stored as png16. Without it, each frame gets its own.
  std::optional<double> scale{};
  bool has_file = true;  ///< Else it is rendered only for an export's own use.

  [[nodiscard]] const OutputInfo& info() const { return kOutputs[static_cast<size_t>(output)]; }
  [[nodiscard]] std::string_view name() const { return info().name; }
  [[nodiscard]] std::string_view extension() const {
    return type == FileType::kPng16 ? "png" : kFileTypeNames[static_cast<size_t>(type)];
  }
  [[nodiscard]] bool is_png() const { return type == FileType::kPng || type == FileType::kPng16; }
  [[nodiscard]] int png_channel_bytes() const { return type == FileType::kPng16 ? 2 : 1; }
  /// Whether it is rendered in one form and stored as other integers.
  [[nodiscard]] bool is_quantized() const {
    return is_png() && info().quantity != Quantity::kDisplay;
  }
  [[nodiscard]] size_t bytes_per_pixel() const {
    if (info().quantity == Quantity::kDisplay) return type == FileType::kPng16 ? 8 : 4;
    return info().quantity == Quantity::kFlag ? 1 : 4 * info().channels;
  }
};

std::vector<OutputSpec> read_outputs(const Value& outputs);

}  // namespace shadekiln
