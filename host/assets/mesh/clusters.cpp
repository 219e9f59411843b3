#include "host/assets/mesh/clusters.h"

#include <tbb/parallel_sort.h>

#include "kernels/math/morton.h"

namespace shadekiln {
namespace {

std::vector<uint32_t> spatial_order(const WeldedMesh& mesh) {
  std::vector<std::pair<uint64_t, uint32_t>> codes;
  codes.reserve(mesh.corner_count() / 3);
  for (uint32_t corner = 0; corner < mesh.corner_count(); corner += 3) {
    // Positions lie between -1 and 1.
    const Vec3f sum = mesh.position(corner) + mesh.position(corner + 1) + mesh.position(corner + 2);
    codes.emplace_back(morton_code(sum / 6.0F + 0.5F), corner / 3);
  }
  tbb::parallel_sort(codes);
  std::vector<uint32_t> order;
  order.reserve(codes.size());
  for (const auto& [code, triangle] : codes) order.push_back(triangle);
  return order;
}

}  // namespace

Clusters build_clusters(const WeldedMesh& mesh) {
  Clusters result{spatial_order(mesh), {}, {}, {}};
  // Where each point was last added to `positions`, plus 1.
  std::vector<uint32_t> last_use(mesh.point_count(), 0);
  Cluster open{};
  for (const uint32_t triangle : result.order) {
    if (open.triangle_count == kClusterSize || open.position_count + 3 > kClusterSize) {
      result.clusters.push_back(open);
      open = {open.first_position + open.position_count, 0,
              open.first_triangle + open.triangle_count, 0};
    }
    const auto local_index = [&](uint32_t corner) {
      uint32_t& use = last_use[mesh.point_of(corner)];
      if (use <= open.first_position) {
        result.positions.push_back(mesh.position(corner));
        use = open.first_position + ++open.position_count;
      }
      return static_cast<uint8_t>(use - 1 - open.first_position);
    };
    result.triangles.push_back(
        {local_index(3 * triangle), local_index(3 * triangle + 1), local_index(3 * triangle + 2)});
    ++open.triangle_count;
  }
  result.clusters.push_back(open);
  return result;
}

}  // namespace shadekiln
