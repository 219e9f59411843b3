// The built-in shapes. Each has exact normals and UVs, and fits the cube from -1 to 1.
#include <functional>

#include "host/assets/mesh/mesh_source.h"

namespace shadekiln {
namespace {

constexpr int kSegments = 128;

struct SurfacePoint {
  Vec3d position;
  Vec3d normal;
  std::optional<Vec2d> uv = std::nullopt;  ///< If it is not the patch's own u and v.
};

/// A grid over the unit square, whose front is where u runs right and v up.
void add_patch(MeshSource& mesh, int columns, int rows,
               const std::function<SurfacePoint(double, double)>& surface) {
  const auto first = static_cast<uint32_t>(mesh.positions.size());
  for (int row = 0; row <= rows; ++row) {
    for (int column = 0; column <= columns; ++column) {
      const Vec2d uv(static_cast<double>(column) / columns, static_cast<double>(row) / rows);
      const SurfacePoint point = surface(uv.x, uv.y);
      mesh.positions.push_back(point.position);
      mesh.normals.emplace_back(unit(point.normal));
      mesh.uvs.emplace_back(point.uv.value_or(uv));
    }
  }
  const auto add_triangle = [&](uint32_t a, uint32_t b, uint32_t c) {
    const std::vector<Vec3d>& p = mesh.positions;
    if (p[a] == p[b] || p[b] == p[c] || p[c] == p[a]) return;  // At a pole.
    for (const uint32_t i : {a, b, c}) mesh.corners.push_back({i, i, i});
    mesh.polygons.push_back({3});
  };
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const uint32_t low = first + row * (columns + 1) + column;
      const uint32_t high = low + columns + 1;
      add_triangle(low, low + 1, high + 1);
      add_triangle(low, high + 1, high);
    }
  }
}

/// Outwards from the y axis: u = 0.5 faces +z, and the seam is at the back.
Vec3d radial(double u) { return {sin_pi(2 * u - 1), 0, cos_pi(2 * u - 1)}; }

const Vec3d kUp(0, 1, 0);

void add_square(MeshSource& mesh, const Vec3d& center, const Vec3d& right, const Vec3d& up) {
  add_patch(mesh, 1, 1, [&](double u, double v) {
    return SurfacePoint{center + right * (2 * u - 1) + up * (2 * v - 1), cross(right, up)};
  });
}

/// `facing` is 1 for up and -1 for down. Textures lie on it as on the plane.
void add_disc(MeshSource& mesh, double height, double facing) {
  add_patch(mesh, kSegments, 1, [&](double u, double v) {
    const Vec3d p = radial(u) * (facing > 0 ? 1 - v : v);
    return SurfacePoint{p + kUp * height, kUp * facing, Vec2d(1 + p.x, 1 - facing * p.z) / 2.0};
  });
}

void add_cube(MeshSource& mesh) {
  for (const double u : {0.0, 0.25, 0.5, 0.75}) add_square(mesh, radial(u), radial(u + 0.25), kUp);
  add_square(mesh, kUp, {1, 0, 0}, {0, 0, -1});
  add_square(mesh, -kUp, {1, 0, 0}, {0, 0, 1});
}

SurfacePoint on_sphere(double u, double v) {
  const Vec3d p = radial(u) * sin_pi(v) - kUp * cos_pi(v);
  return {p, p};
}

SurfacePoint on_torus(double u, double v) {
  const Vec3d normal = radial(u) * cos_pi(2 * v - 1) + kUp * sin_pi(2 * v - 1);
  return {radial(u) * 0.7 + normal * 0.3, normal};
}

/// A tube around a trefoil that lies in the xy plane.
SurfacePoint on_knot(double u, double v) {
  const auto curve = [](double t) {
    const double radius = 0.56 + 0.25 * cos_pi(6 * t);
    return Vec3d(radius * sin_pi(4 * t), radius * cos_pi(4 * t), 0.28 * sin_pi(6 * t));
  };
  const double t = u == 1 ? 0 : u;
  const Vec3d along = unit(curve(t + 1e-4) - curve(t - 1e-4));
  const Vec3d side = unit(cross(along, Vec3d(0, 0, 1)));
  const Vec3d normal = side * cos_pi(2 * v) + cross(side, along) * sin_pi(2 * v);
  return {curve(t) + normal * 0.18, normal};
}

}  // namespace

MeshSource make_shape(Shape shape) {
  MeshSource mesh;
  switch (shape) {
    case Shape::kPlane: add_square(mesh, Vec3d(0), {1, 0, 0}, {0, 0, -1}); break;
    case Shape::kDisc: add_disc(mesh, 0, 1); break;
    case Shape::kCube: add_cube(mesh); break;
    case Shape::kSphere: add_patch(mesh, kSegments, kSegments / 2, on_sphere); break;
    case Shape::kCylinder:
      add_patch(mesh, kSegments, 1, [](double u, double v) {
        return SurfacePoint{radial(u) + kUp * (2 * v - 1), radial(u)};
      });
      add_disc(mesh, 1, 1);
      add_disc(mesh, -1, -1);
      break;
    case Shape::kCone:
      add_patch(mesh, kSegments, 16, [](double u, double v) {
        return SurfacePoint{radial(u) * (1 - v) + kUp * (2 * v - 1), radial(u) * 2.0 + kUp};
      });
      add_disc(mesh, -1, -1);
      break;
    case Shape::kTorus: add_patch(mesh, kSegments, kSegments / 2, on_torus); break;
    case Shape::kKnot: add_patch(mesh, 3 * kSegments, kSegments / 2, on_knot); break;
  }
  return mesh;
}

}  // namespace shadekiln
