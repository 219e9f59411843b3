#pragma once

namespace shadekiln {

/// Raise it with any change that alters pictures by more than rounding, so that no dataset mixes
/// the two unasked. The test TheLookIsPinned fails when that is due.
inline constexpr int kLook = 2;

}  // namespace shadekiln
