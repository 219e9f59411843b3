// The precisions in which a model can be evaluated.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace shadekiln {

enum class Precision : uint8_t { kF64, kF32, kF16 };

inline constexpr std::array kPrecisions{Precision::kF64, Precision::kF32, Precision::kF16};
inline constexpr std::array<std::string_view, 3> kPrecisionNames{"f64", "f32", "f16"};

constexpr std::string_view name_of(Precision precision) {
  return kPrecisionNames[static_cast<size_t>(precision)];
}

}  // namespace shadekiln
