// Rays, and what they hit.
#pragma once

#include "kernels/math/vector.h"

namespace shadekiln {

/// The direction need not be of unit length.
struct Ray {
  Vec3f origin;
  Vec3f direction;

  [[nodiscard]] SK_HD Vec3f at(float t) const { return origin + direction * t; }
};

/// A ray, and the stretch of it that is searched: strictly between `from` and `to`.
struct RayQuery {
  Ray ray;
  float from = 0;
  float to = FLT_MAX;
};

inline constexpr int kNoInstance = -1;

struct RayHit {
  float t = FLT_MAX;
  int instance = kNoInstance;
  uint32_t triangle = 0;  ///< In its mesh
  bool front = false;

  [[nodiscard]] SK_HD bool missed() const { return instance == kNoInstance; }
};

/// As in the rasteriser, a front face wins a near tie, and then the lower triangle number.
SK_HD inline bool is_nearer(const RayHit& a, const RayHit& b) {
  const auto rank = [](const RayHit& hit) { return hit.front ? hit.t * (1 - 0x1p-18F) : hit.t; };
  if (rank(a) != rank(b)) return rank(a) < rank(b);
  return a.instance != b.instance ? a.instance < b.instance : a.triangle < b.triangle;
}

}  // namespace shadekiln
