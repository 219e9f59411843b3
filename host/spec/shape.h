// The built-in shapes, and how a mesh gets its normals.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace shadekiln {

enum class Shape : uint8_t { kPlane, kDisc, kCube, kSphere, kCylinder, kCone, kTorus, kKnot };
inline constexpr std::array<std::string_view, 8> kShapeNames{"plane",    "disc", "cube",  "sphere",
                                                             "cylinder", "cone", "torus", "knot"};
enum class NormalMode : uint8_t { kAuto, kSmooth, kFlat };

}  // namespace shadekiln
