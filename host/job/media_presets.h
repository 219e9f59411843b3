// Measured media, as values for the parameters of the subsurface models.
#pragma once

#include "host/job/read_material.h"

namespace shadekiln {

inline constexpr std::array<std::string_view, 4> kPresetNames{"skin1", "skin2", "marble",
                                                              "whole_milk"};

/// A normalised mesh is then 20 cm across.
inline constexpr Parameter kMmPerUnit =
    number("mm_per_unit", 100, 1e-9, 1e9, "the millimetres in a scene unit, for `preset`");

/// If the material names a preset, gives its values to those of the model's parameters that have
/// none.
void apply_preset(const Value& material, const ModelEntry& model, MaterialSpec& spec);

}  // namespace shadekiln
