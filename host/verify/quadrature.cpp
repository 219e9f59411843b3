#include "host/verify/quadrature.h"

#include "kernels/math/sampling.h"

namespace shadekiln {
namespace {

/// Maps [0, 1] onto itself, crowding both ends and the start most.
double crowded(double t) { return t * t * t * (4 - 3 * t); }
double crowded_slope(double t) { return 12 * t * t * (1 - t); }

struct PolarNode {
  double angle;
  double width;
};

/// Each run of eight rows is one Gauss-Legendre rule.
PolarNode node_between(double from, double to, int row, int rows) {
  constexpr std::array kAbscissas{0.1834346424956498, 0.5255324099163290, 0.7966664774136267,
                                  0.9602898564975363};
  constexpr std::array kWeights{0.3626837833783620, 0.3137066458778873, 0.2223810344533745,
                                0.1012285362903763};
  const int run = row / 8;
  const double side = row % 8 < 4 ? -1 : 1;
  const double t = (8 * run + 4 + 4 * side * kAbscissas[row % 4]) / rows;
  return {from + (to - from) * crowded(t),
          (to - from) * crowded_slope(t) * 4 * kWeights[row % 4] / rows};
}

/// Which of `count` equal steps of t holds a value of crowded(t).
int crowded_step(double value, int count) {
  int step = 0;
  while (step + 1 < count && crowded(static_cast<double>(step + 1) / count) <= value) ++step;
  return step;
}

Vec2d meridian_azimuth(int meridian, int meridians) {
  return on_circle(1.0, (meridian + 0.5) / meridians);
}

int bin_at(double turns, int ring) {
  return ring * LightGrid::kSectors +
         min(static_cast<int>((turns - std::floor(turns)) * LightGrid::kSectors),
             LightGrid::kSectors - 1);
}

/// `turns` is from -0.5 to 0.5.
int refraction_bin(double turns, int ring) {
  constexpr int kHalf = LightGrid::kSectors / 2;
  return (LightGrid::kRingsAbove + ring) * LightGrid::kSectors + (turns < 0 ? kHalf : 0) +
         crowded_step(2 * std::abs(turns), kHalf);
}

/// Its first meridian, where the nodes crowd, runs to the mirror direction: a grazing reflection
/// dips below the horizon there.
Basis<double> refraction_basis(const Vec3d& refracted, const Vec3d& view) {
  const Vec3d across = unit(cross(refracted, Vec3d(-view.x, -view.y, view.z)));
  if (across == Vec3d(0)) return Basis<double>::about(refracted);
  return {cross(across, refracted), across, refracted};
}

/// From an axis that points down, along one of its meridians.
double angle_to_horizon(const Basis<double>& about, const Vec2d& azimuth) {
  return std::atan2(-about.normal.z, about.to_world({azimuth, 0}).z);
}

}  // namespace

Vec3d Nodes::integrate(const Vectors& values) const {
  Vec3d sum(0);
  for (size_t i = 0; i < values.size(); ++i) sum += values[i] * weights[i];
  return sum;
}

LightGrid::LightGrid(const Vec3d& view, const std::optional<Vec3d>& refracted) : view_(view) {
  if (refracted) add_refractions(refracted_.emplace(refraction_basis(*refracted, view)));
  else add_reflections(true);
  add_reflections(false);
}

void LightGrid::add_reflections(bool below) {
  constexpr int kMeridians = 256;
  const int rows = 8 * (below ? kRingsBelow : kRingsAbove);
  for (int meridian = 0; meridian < kMeridians; ++meridian) {
    const Vec2d azimuth = meridian_azimuth(meridian, kMeridians);
    const double horizon = horizon_angle(azimuth);
    for (int row = 0; row < rows; ++row) {
      const PolarNode node =
          below ? node_between(horizon, kPi / 2, row, rows) : node_between(0, horizon, row, rows);
      const Vec3d h(azimuth * std::sin(node.angle), std::cos(node.angle));
      directions.push_back(mirror(view_, h));
      weights.push_back(4 * std::abs(dot(view_, h)) * std::sin(node.angle) * node.width * 2 * kPi /
                        kMeridians);
      bins.push_back(bin_at((meridian + 0.5) / kMeridians, row / 8 + (below ? kRingsAbove : 0)));
    }
  }
}

void LightGrid::add_refractions(const Basis<double>& about) {
  constexpr int kMeridians = 256;  // On each side
  constexpr int kRows = 64 * kRingsBelow;
  for (int meridian = 0; meridian < 2 * kMeridians; ++meridian) {
    const PolarNode around = node_between(0, 0.5, meridian / 2, kMeridians);
    const double turns = meridian % 2 == 0 ? around.angle : -around.angle;
    const Vec2d azimuth = on_circle(1.0, turns);
    for (int row = 0; row < kRows; ++row) {
      const PolarNode node = node_between(0, angle_to_horizon(about, azimuth), row, kRows);
      directions.push_back(about.to_world({azimuth * std::sin(node.angle), std::cos(node.angle)}));
      weights.push_back(std::sin(node.angle) * node.width * 2 * kPi * around.width);
      bins.push_back(refraction_bin(turns, row * kRingsBelow / kRows));
    }
  }
}

double LightGrid::horizon_angle(const Vec2d& azimuth) const {
  return std::atan2(view_.z, -dot(Vec2d(view_), azimuth)) / 2;
}

int LightGrid::bin_of(const Vec3d& light) const {
  const bool refracts = refracted_ && light.z < 0;
  const Vec3d sum = unit(light) + view_;
  const Vec3d polar = refracts ? refracted_->to_local(light) : sum.z < 0 ? -sum : sum;
  const double turns = std::atan2(polar.y, polar.x) / (2 * kPi);
  const double angle = std::atan2(length(Vec2d(polar)), polar.z);
  if (refracts)
    return refraction_bin(
        turns,
        crowded_step(angle / angle_to_horizon(*refracted_, on_circle(1.0, turns)), kRingsBelow));
  const double horizon = horizon_angle(on_circle(1.0, turns));
  return bin_at(turns, angle < horizon
                           ? crowded_step(angle / horizon, kRingsAbove)
                           : kRingsAbove + crowded_step((angle - horizon) / (kPi / 2 - horizon),
                                                        kRingsBelow));
}

Nodes projected_hemisphere(int rows, int meridians) {
  Nodes nodes;
  for (int meridian = 0; meridian < meridians; ++meridian) {
    const Vec2d azimuth = meridian_azimuth(meridian, meridians);
    for (int row = 0; row < rows; ++row) {
      const PolarNode node = node_between(0, kPi / 2, row, rows);
      const Vec3d& h =
          nodes.directions.emplace_back(azimuth * std::sin(node.angle), std::cos(node.angle));
      nodes.weights.push_back(h.z * std::sin(node.angle) * node.width * 2 * kPi / meridians);
    }
  }
  return nodes;
}

}  // namespace shadekiln
