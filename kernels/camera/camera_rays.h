// From a position on the image to the camera's ray through it.
#pragma once

#include "kernels/geometry/ray.h"

namespace shadekiln {

/// Positions on the image count 1/256ths of a pixel from its top left corner.
inline constexpr int kSubpixelBits = 8;
inline constexpr int kSubpixels = 1 << kSubpixelBits;

/// A camera's rays, in world space or an object's. Each advances one unit of depth per unit of t.
struct alignas(16) CameraRays {
  Vec3f eye;
  Vec3f per_x;  ///< The change per subpixel: of the direction, or of an orthographic ray's origin
  Vec3f per_y;
  Vec3f corner;  ///< The direction at the image's top left corner

  [[nodiscard]] SK_HD Ray through(const Vec2f& position, bool orthographic) const {
    const Vec3f across = per_x * position.x + per_y * position.y;
    return orthographic ? Ray{eye + across, corner} : Ray{eye, corner + across};
  }
};

}  // namespace shadekiln
