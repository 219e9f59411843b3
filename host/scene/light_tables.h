// The tables from which environment maps and emissive meshes are importance-sampled.
#pragma once

#include <vector>

#include "host/image/image.h"
#include "kernels/geometry/box.h"
#include "kernels/geometry/mesh_view.h"
#include "kernels/scene/light.h"

namespace shadekiln {

/// Appends the running sum of the weights, scaled to end at 1; equal ones if all are 0. Returns
/// their sum.
double append_cdf(const std::vector<double>& weights, std::vector<float>& cdf);

struct EnvironmentImage {
  Vec2i size;
  std::vector<Texel<float>> texels;
  std::vector<float> row_cdf;
  std::vector<float> column_cdfs;
  size_t negative_texels;  ///< Lossy codecs and resampling leave these. They are set to 0.
  float mean_peak = 0;
};

EnvironmentImage tabulate_environment(const Image& image);

struct AreaImage {
  std::vector<float> cdf;
  double area;
  Box bounds;
};

/// Of the triangles that `part` lists.
AreaImage tabulate_area(const std::vector<Vertex>& vertices, const std::vector<Triangle>& triangles,
                        const std::vector<uint32_t>& part);

}  // namespace shadekiln
