#include "host/analysis/quadrature.h"

#include "kernels/math/warp.h"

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

}  // namespace

Vec3d Nodes::integrate(const Vectors& values) const {
  Vec3d sum(0);
  for (size_t i = 0; i < values.size(); ++i) sum += values[i] * weights[i];
  return sum;
}

LightGrid::LightGrid(const Vec3d& view) : view_(view) {
  for (int meridian = 0; meridian < kMeridians; ++meridian) {
    const Vec2d azimuth = meridian_azimuth(meridian, kMeridians);
    const double horizon = horizon_angle(azimuth);
    for (int row = 0; row < kRows; ++row) {
      const PolarNode node =
          row < kRowsAbove ? node_between(0, horizon, row, kRowsAbove)
                           : node_between(horizon, kPi / 2, row - kRowsAbove, kRows - kRowsAbove);
      const Vec3d h(azimuth * std::sin(node.angle), std::cos(node.angle));
      directions.push_back(mirror(view, h));
      weights.push_back(4 * std::abs(dot(view, h)) * std::sin(node.angle) * node.width * 2 * kPi /
                        kMeridians);
    }
  }
}

double LightGrid::horizon_angle(const Vec2d& azimuth) const {
  return std::atan2(view_.z, -dot(Vec2d(view_), azimuth)) / 2;
}

int LightGrid::bin_of_node(size_t node) {
  return static_cast<int>(node / kRows / (size_t{2} * kBinRows) * (kRows / kBinRows) +
                          node % kRows / kBinRows);
}

int LightGrid::bin_of(const Vec3d& light) const {
  const Vec3d sum = unit(light) + view_;
  const Vec3d h = sum.z < 0 ? -sum : sum;
  const double turns = std::atan2(h.y, h.x) / (2 * kPi);
  const double angle = std::atan2(length(Vec2d(h)), h.z);
  const double horizon = horizon_angle(on_circle(1.0, turns));
  constexpr int kBinsAbove = kRowsAbove / kBinRows;
  const int row = angle < horizon
                      ? crowded_step(angle / horizon, kBinsAbove)
                      : kBinsAbove + crowded_step((angle - horizon) / (kPi / 2 - horizon),
                                                  kRows / kBinRows - kBinsAbove);
  const int meridian =
      min(static_cast<int>((turns - std::floor(turns)) * kMeridians), kMeridians - 1);
  return bin_of_node(meridian * kRows + row * kBinRows);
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
