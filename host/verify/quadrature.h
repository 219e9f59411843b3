// Integration over directions that resolves a highlight of any sharpness.
#pragma once

#include "host/models/model_runner.h"
#include "kernels/math/basis.h"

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
  static constexpr int kSectors = 16;
  static constexpr int kRingsAbove = 12;
  static constexpr int kRingsBelow = 4;
  /// Of the chi-square test
  static constexpr int kBins = kSectors * (kRingsAbove + kRingsBelow);

  /// For a model that refracts, the directions below the horizon are instead laid out about
  /// `refracted`, and more finely.
  explicit LightGrid(const Vec3d& view, const std::optional<Vec3d>& refracted = {});

  [[nodiscard]] int bin_of(const Vec3d& light) const;

  std::vector<int> bins;  ///< Of each node

 private:
  void add_reflections(bool below);
  void add_refractions(const Basis<double>& about);
  [[nodiscard]] double horizon_angle(const Vec2d& azimuth) const;

  Vec3d view_;
  std::optional<Basis<double>> refracted_;
};

/// Normals over the upper hemisphere, with the cosine in their weights. `rows` is a multiple of 8.
Nodes projected_hemisphere(int rows = 256, int meridians = 256);

}  // namespace shadekiln
