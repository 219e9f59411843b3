// Where a pixel's samples lie.
#pragma once

#include <vector>

#include "kernels/math/vector.h"

namespace shadekiln {

/// In subpixels from the pixel's corner. Each sample has a row and a column to itself, and a power
/// of two is stratified in every way, as are its first 2, 4, 8 and so on. One sample is the centre;
/// four are the rotated grid.
std::vector<Vec2i> sample_pattern(int count);

}  // namespace shadekiln
