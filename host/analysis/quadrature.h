// Integration over directions that resolves a highlight of any sharpness.
#pragma once

#include "host/analysis/model_runner.h"

namespace shadekiln {

struct Nodes {
  Vectors directions;
  std::vector<double> weights;  ///< Steradians

  [[nodiscard]] Vec3d integrate(const Vectors& values) const;
};

/// Light directions over the whole sphere, for one viewer above the horizon.
///
/// They are laid out by their halfway vector's angles, where a highlight is a peak at the pole
/// whatever the view. Each meridian is split where the light crosses the horizon, so that no step
/// falls inside a cell.
class LightGrid : public Nodes {
 public:
  static constexpr int kMeridians = 256;
  static constexpr int kRowsAbove = 96;
  static constexpr int kRows = kRowsAbove + 32;
  /// A bin of the chi-square test is this many rows by twice as many meridians.
  static constexpr int kBinRows = 8;
  static constexpr int kBins = (kRows / kBinRows) * (kMeridians / (2 * kBinRows));

  explicit LightGrid(const Vec3d& view);

  [[nodiscard]] static int bin_of_node(size_t node);
  [[nodiscard]] int bin_of(const Vec3d& light) const;

 private:
  [[nodiscard]] double horizon_angle(const Vec2d& azimuth) const;

  Vec3d view_;
};

/// Normals over the upper hemisphere, with the cosine in their weights. `rows` is a multiple of 8.
Nodes projected_hemisphere(int rows = 256, int meridians = 256);

}  // namespace shadekiln
