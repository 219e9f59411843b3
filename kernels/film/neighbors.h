// The pixels that a pixel of a RatioFilm shares its light with.
#pragma once

#include "kernels/film/ratio_film.h"
#include "kernels/raster/launch_pixels.h"

namespace shadekiln {

/// Calls `Body::visit(frame, pixel, index)` for each pixel that shows something.
template <class Body>
struct EachShownPixel {
  Body body;

  SK_HD void operator()(uint32_t frame, const Vec2i& pixel) const {
    const size_t index = body.film.pass.batch.pixel_index(frame, pixel);
    if (body.film.hits[index] != 0) body.visit(frame, pixel, index);
  }
};

template <class Body>
void launch_shown(const Executor& executor, const Body& body) {
  launch_pixels<6>(executor, body.film.pass.batch.frame_count, body.film.pass.batch.size,
                   EachShownPixel<Body>{body});
}

/// Calls `visit(index, squared distance)` for those of the 5 × 5 pixels round one that show
/// something.
template <class Visit>
SK_HD inline void for_each_neighbor(const RatioFilm& film, uint32_t frame, const Vec2i& pixel,
                                    const Visit& visit) {
  constexpr int kReach = 2;
  const Vec2i size = film.pass.batch.size;
  for (int y = max(pixel.y - kReach, 0); y <= min(pixel.y + kReach, size.y - 1); ++y) {
    for (int x = max(pixel.x - kReach, 0); x <= min(pixel.x + kReach, size.x - 1); ++x) {
      const size_t index = film.pass.batch.pixel_index(frame, {x, y});
      if (film.hits[index] != 0)
        visit(index, static_cast<float>(square(x - pixel.x) + square(y - pixel.y)));
    }
  }
}

/// The weight of a neighbour in a local mean of variances.
SK_HD inline float smoothing_weight(float squared_distance) {
  return square(1 - squared_distance / 12);
}

/// How far a neighbour's ratios are likely to hold for a pixel: the nearer, and the more alike
/// their surfaces, the more.
class SurfaceLikeness {
 public:
  SK_HD SurfaceLikeness(const Frame& frame, const PixelEstimate& own)
      : normal_(own.normal / max(own.traced_count, 1.0F)),
        depth_(own.depth / max(own.traced_count, 1.0F)),
        albedo_(own.albedo()),
        is_a_mirror_(own.is_a_mirror()),
        per_depth_(1 / max(kSteepSlope * length(frame.rays.per_x) * kSubpixels *
                               (frame.orthographic ? 1 : depth_),
                           FLT_MIN)) {}

  /// Also counts it.
  SK_HD float weigh(const PixelEstimate& other, float squared_distance) {
    if (squared_distance > 0 && (is_a_mirror_ || other.is_a_mirror())) return 0;
    const float share = 1 / max(other.traced_count, 1.0F);
    const Vec3f turn = other.normal * share - normal_;
    const float contrast = (other.albedo() - albedo_) / max(other.albedo() + albedo_, FLT_MIN);
    const float weight =
        squared_distance == 0
            ? 1
            : exp(-squared_distance / (2 * square(kWidth)) - kNormalWeight * dot(turn, turn) -
                  kAlbedoWeight * square(contrast) -
                  square((other.depth * share - depth_) * per_depth_) / squared_distance);
    sum_ += weight;
    squares_ += square(weight);
    return weight;
  }

  /// How many pixels of equal weight those so far are worth
  [[nodiscard]] SK_HD float pixels() const { return square(sum_) / squares_; }

 private:
  static constexpr float kWidth = 1.5F;  ///< A Gaussian's deviation, in pixels
  // Each of these leaves 1/e of the weight.
  static constexpr float kNormalWeight = 16;  ///< Normals 14° apart
  static constexpr float kAlbedoWeight = 12;  ///< An albedo 1.8 times the other
  static constexpr float kSteepSlope = 4.5F;  ///< A step in depth of this many pixels' widths

  Vec3f normal_;
  float depth_;
  float albedo_;
  bool is_a_mirror_;
  float per_depth_;
  float sum_ = 0;
  float squares_ = 0;
};

}  // namespace shadekiln
