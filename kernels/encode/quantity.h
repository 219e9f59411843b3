#pragma once

#include <cstdint>

namespace shadekiln {

/// What a pixel's channels are, which decides how they are stored in a file.
enum class Quantity : uint8_t {
  kDisplay,  ///< sRGB with alpha, in 8 bits or 16
  kReal,     ///< Floats, like all below but the last two
  kLength,
  kDirection,
  kFraction,
  kColor,
  kId,    ///< uint32
  kFlag,  ///< A byte
};

}  // namespace shadekiln
