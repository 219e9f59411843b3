// Which images a job wants of each frame, and in which files.
#pragma once

#include "host/job/value.h"

namespace shadekiln {

enum class Output : uint8_t {
  kRgb,
  kRadiance,
  kDepth,
  kNormal,
  kInstance,
  kMask,
  kShadow,
  kThickness
};
enum class FileType : uint8_t { kPng, kPng16, kJpg, kNpy, kExr, kHdr };

inline constexpr std::array<std::string_view, 8> kOutputNames{
    "rgb", "radiance", "depth", "normal", "instance", "mask", "shadow", "thickness"};
inline constexpr std::array<std::string_view, 6> kFileTypeNames{"png", "png16", "jpg",
                                                                "npy", "exr",   "hdr"};

struct OutputSpec {
  Output output;
  FileType type;
  /// Scene units per step of a depth stored as png16. Without it, each frame gets its own.
  std::optional<double> scale;

  [[nodiscard]] std::string_view name() const { return kOutputNames[static_cast<size_t>(output)]; }
  [[nodiscard]] std::string_view extension() const {
    return kFileTypeNames[static_cast<size_t>(type)].substr(0, 3);
  }
};

std::vector<OutputSpec> read_outputs(const Value& outputs);

}  // namespace shadekiln
