#include "host/scene/light_tables.h"

#include <algorithm>
#include <numeric>

#include "host/image/image.h"
#include "kernels/math/cdf.h"

namespace shadekiln {

double append_cdf(const std::vector<double>& weights, std::vector<float>& cdf) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  double sum = 0;
  for (const double weight : weights) {
    sum += total > 0 ? weight : 1;
    cdf.push_back(
        static_cast<float>(sum / (total > 0 ? total : static_cast<double>(weights.size()))));
  }
  return total;
}

EnvironmentImage tabulate_environment(const Image& image) {
  const Vec2i size = image.size;
  EnvironmentImage map{size, {}, {}, {}, 0};
  for (int i = 0; i < size.x * size.y; ++i) {
    const Rgbf texel = image.at(i % size.x, i / size.x);
    map.negative_texels += max_component(-texel) > 0 ? 1 : 0;
    map.texels.push_back({Vec4f(
        image.type == TexelType::kFloat ? glm::max(texel, 0.0F) : srgb_to_linear(texel), 0)});
  }

  const auto weight_of = [&](int x, int y) {
    return mean(Vec3d(map.texels[static_cast<size_t>(y) * size.x + x].rgba));
  };
  const auto row_area = [&](int y) { return sin_pi((y + 0.5) / size.y); };
  double light = 0;
  double area = 0;
  for (int i = 0; i < size.x * size.y; ++i) {
    light += weight_of(i % size.x, i / size.x) * row_area(i / size.x);
    area += row_area(i / size.x);
  }

  // A model's own samples find the dim parts well, so only what exceeds the mean is drawn (Karlík
  // et al. 2019, "MIS Compensation").
  std::vector<double> row_weights;
  std::vector<double> weights(size.x);
  for (int y = 0; y < size.y; ++y) {
    for (int x = 0; x < size.x; ++x) weights[x] = positive(weight_of(x, y) - light / area);
    row_weights.push_back(append_cdf(weights, map.column_cdfs) * row_area(y));
  }
  map.mean_peak = static_cast<float>(append_cdf(row_weights, map.row_cdf) / area);
  for (int i = 0; i < size.x * size.y; ++i) {
    const float* column_cdf = &map.column_cdfs[i - i % size.x];
    map.texels[i].rgba.w = probability_of(map.row_cdf.data(), i / size.x) *
                           probability_of(column_cdf, i % size.x) *
                           static_cast<float>(size.x * size.y);
  }
  return map;
}

AreaImage tabulate_area(const std::vector<Vertex>& vertices, const std::vector<Triangle>& triangles,
                        const std::vector<uint32_t>& part) {
  AreaImage table{{}, 0, {Vec3f(FLT_MAX), Vec3f(-FLT_MAX)}};
  std::vector<double> areas;
  for (const uint32_t i : part) {
    const Vec3f a = vertices[triangles[i].a].position;
    const Vec3f b = vertices[triangles[i].b].position;
    const Vec3f c = vertices[triangles[i].c].position;
    areas.push_back(length(cross(Vec3d(b) - Vec3d(a), Vec3d(c) - Vec3d(a))) / 2);
    table.bounds = table.bounds.joined({a, a}).joined({b, b}).joined({c, c});
  }
  table.area = append_cdf(areas, table.cdf);
  return table;
}

}  // namespace shadekiln
