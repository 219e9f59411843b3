#include "host/scene/light_tables.h"

#include <algorithm>
#include <numeric>
#include <span>

#include "host/image/image.h"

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

  // A texel's weight is the mean of the interpolated map over it, so that the rim of a sun is found
  // too.
  const auto along_row = [&](int x, int y) {
    const Texel<float>* row = &map.texels[static_cast<size_t>(clamp(y, 0, size.y - 1)) * size.x];
    const auto at = [&](int column) { return mean(Vec3d(row[(column + size.x) % size.x].rgba)); };
    return at(x - 1) + 6 * at(x) + at(x + 1);
  };
  const auto weight_of = [&](int x, int y) {
    return along_row(x, y - 1) + 6 * along_row(x, y) + along_row(x, y + 1);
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
  append_cdf(row_weights, map.row_cdf);
  return map;
}

AreaImage tabulate_area(const std::vector<Vertex>& vertices, const std::vector<Triangle>& triangles,
                        const std::vector<uint32_t>& part) {
  AreaImage table{};
  std::vector<double> areas;
  std::vector<Box> boxes;
  for (const uint32_t i : part) {
    const Vec3f a = vertices[triangles[i].a].position;
    const Vec3f b = vertices[triangles[i].b].position;
    const Vec3f c = vertices[triangles[i].c].position;
    areas.push_back(length(cross(Vec3d(b) - Vec3d(a), Vec3d(c) - Vec3d(a))) / 2);
    boxes.push_back(Box{a, a}.joined({b, b}).joined({c, c}));
  }
  table.area = append_cdf(areas, table.cdf);
  table.boxes = enclose_in_few(std::move(boxes));
  return table;
}

std::vector<Box> enclose_in_few(std::vector<Box> boxes) {
  if (boxes.size() <= GlowBox::kMost) return boxes;
  struct Group {
    std::span<Box> members;
    Box bounds =
        std::accumulate(members.begin(), members.end(), members.front(), std::mem_fn(&Box::joined));
  };
  // A random ray meets a box in proportion to its area, so the largest is halved.
  std::vector<Group> groups{{boxes}};
  while (groups.size() < GlowBox::kMost) {
    Group& largest = *std::ranges::max_element(groups, {}, [](const Group& group) {
      return group.members.size() > 1 ? group.bounds.half_area() : -1;
    });
    const auto [members, bounds] = largest;
    const Vec3f size = bounds.high - bounds.low;
    const int axis = size.x == max_component(size) ? 0 : size.y > size.z ? 1 : 2;
    const auto upper = std::ranges::partition(members, [&, whole = bounds](const Box& box) {
      return box.low[axis] + box.high[axis] < whole.low[axis] + whole.high[axis];
    });
    const size_t split = upper.empty() || upper.size() == members.size()
                             ? members.size() / 2
                             : members.size() - upper.size();
    largest = {members.first(split)};
    groups.push_back({members.subspan(split)});
  }
  std::vector<Box> few;
  std::ranges::transform(groups, std::back_inserter(few), &Group::bounds);
  return few;
}

}  // namespace shadekiln
