#include "bench/meshes.h"

#include "bench/suite.h"
#include "host/assets/mesh/mesh_source.h"
#include "host/base/files.h"

namespace shadekiln {
namespace {

using Facet = std::array<Vec3f, 3>;

std::vector<Facet> split_in_four(const std::vector<Facet>& facets) {
  std::vector<Facet> result;
  for (const auto& [a, b, c] : facets) {
    const Vec3f ab = (a + b) / 2.0F;
    const Vec3f bc = (b + c) / 2.0F;
    const Vec3f ca = (c + a) / 2.0F;
    result.insert(result.end(), {{a, ab, ca}, {ab, b, bc}, {ca, bc, c}, {ab, bc, ca}});
  }
  return result;
}

void write_split_stl(const MeshSource& mesh, const std::filesystem::path& file) {
  std::vector<Facet> facets(mesh.corners.size() / 3);
  for (size_t i = 0; i < mesh.corners.size(); ++i)
    facets[i / 3][i % 3] = mesh.positions[mesh.corners[i].position];
  facets = split_in_four(split_in_four(facets));
  const auto count = static_cast<uint32_t>(facets.size());
  std::string bytes(80, '\0');
  bytes.append(reinterpret_cast<const char*>(&count), sizeof(count));
  for (const Facet& facet : facets) {
    bytes.append(12, '\0')
        .append(reinterpret_cast<const char*>(&facet), sizeof(facet))
        .append(2, '\0');
  }
  write_file(file, bytes);
}

}  // namespace

std::filesystem::path workload_mesh(std::string_view name) {
  if (name == "spot") return bench_asset("bench/spot/spot.obj");
  std::filesystem::path bunny = bench_asset("bench/bunny.ply");
  if (name == "bunny") return bunny;
  std::filesystem::path large = scratch_folder() / "bunny16.stl";
  if (!exists(large)) write_split_stl(read_mesh_file({bunny}), large);
  return large;
}

}  // namespace shadekiln
