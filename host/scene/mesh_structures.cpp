// What AssetCache works out from meshes that it has loaded: trees, solids, atlases and emitters.
#include "host/assets/mesh/solid.h"
#include "host/assets/mesh/uv_atlas.h"
#include "host/scene/asset_storage.h"
#include "host/scene/light_tables.h"
#include "kernels/light/emissive_triangles.h"

namespace shadekiln {

std::shared_ptr<const std::vector<Vec3f>> AssetCache::points(const DeviceMesh& mesh) {
  return find_or_load<std::vector<Vec3f>>(fmt::format("points {}", mesh.serial),
                                          [&](Storage& /*storage*/) {
                                            std::vector<Vec3f> points;
                                            for (const Vertex& vertex : download(mesh).first)
                                              points.push_back(vertex.position);
                                            return points;
                                          });
}

std::pair<std::vector<Vertex>, std::vector<Triangle>> AssetCache::download(const DeviceMesh& mesh) {
  std::vector<Vertex> vertices(mesh.view.vertex_count);
  std::vector<Triangle> triangles(mesh.view.triangle_count);
  queue_->copy(vertices.data(), mesh.view.vertices, vertices.size() * sizeof(Vertex));
  queue_->copy(triangles.data(), mesh.view.triangles, triangles.size() * sizeof(Triangle));
  queue_->wait();
  return {std::move(vertices), std::move(triangles)};
}

MeshBvh AssetCache::build_bvh(const MeshView& mesh, Storage& storage) {
  return BvhBuilder(device_, *queue_).build(mesh, [&](size_t bytes) {
    return storage.allocate(bytes);
  });
}

MeshBvh AssetCache::build_bvh(const std::vector<Vertex>& vertices,
                              const std::vector<Triangle>& triangles, Storage& storage) {
  Storage scratch(device_, *queue_);
  MeshBvh tree{};
  finish_with(*queue_, [&] {
    MeshView view{};
    view.vertices = scratch.upload(vertices);
    view.triangles = scratch.upload(triangles);
    view.triangle_count = static_cast<uint32_t>(triangles.size());
    tree = build_bvh(view, storage);
  });
  return tree;
}

std::shared_ptr<const MeshBvh> AssetCache::bvh(const DeviceMesh& mesh) {
  return find_or_load<MeshBvh>(fmt::format("bvh {}", mesh.serial),
                               [&](Storage& storage) { return build_bvh(mesh.view, storage); });
}

std::shared_ptr<const MeshBvh> AssetCache::solid(const DeviceMesh& mesh) {
  return find_or_load<MeshBvh>(fmt::format("solid {}", mesh.serial), [&](Storage& storage) {
    const Solid solid = std::apply(make_solid, download(mesh));
    return build_bvh(solid.vertices, solid.triangles, storage);
  });
}

std::shared_ptr<const DepthMesh> AssetCache::depth_mesh(const DeviceMesh& mesh) {
  return find_or_load<DepthMesh>(fmt::format("grown {}", mesh.serial), [&](Storage& storage) {
    const double texel = 2 * mesh.extent.radius / mesh.extent.scale / DepthMap::kSide;
    const GrownSolid solid =
        grow(std::apply(make_solid, download(mesh)), static_cast<float>(texel));
    MeshView view{};
    view.clusters = storage.upload(solid.clusters.clusters);
    view.cluster_positions = storage.upload(solid.clusters.positions);
    view.cluster_triangles = storage.upload(solid.clusters.triangles);
    view.cluster_count = static_cast<uint32_t>(solid.clusters.clusters.size());
    return DepthMesh{view, storage.upload(solid.grown), storage.upload(solid.original)};
  });
}

std::shared_ptr<const AtlasView> AssetCache::atlas(const DeviceMesh& mesh, int side) {
  return find_or_load<AtlasView>(fmt::format("atlas {} {}", mesh.serial, side),
                                 [&](Storage& storage) {
                                   const auto [vertices, triangles] = download(mesh);
                                   UvAtlas atlas = make_atlas(vertices, triangles, side);
                                   atlas.view.triangles = storage.upload(atlas.triangles);
                                   atlas.view.faces = storage.upload(atlas.faces);
                                   return atlas.view;
                                 });
}

const AssetCache::MeshByMaterial& AssetCache::by_material(const DeviceMesh& mesh) {
  MeshByMaterial& last = last_by_material_;
  if (last.serial == mesh.serial) return last;
  std::tie(last.vertices, last.triangles) = download(mesh);
  last.triangles_of.assign(mesh.materials.size(), {});
  for (uint32_t i = 0; i < last.triangles.size(); ++i)
    last.triangles_of[last.triangles[i].material].push_back(i);
  last.serial = mesh.serial;
  return last;
}

MeshView AssetCache::with_triangles(const DeviceMesh& mesh, const std::vector<uint32_t>& triangles,
                                    Storage& storage) {
  std::vector<Triangle> part;
  for (const uint32_t index : triangles) part.push_back(by_material(mesh).triangles[index]);
  MeshView view = mesh.view;
  view.triangles = storage.upload(part);
  view.triangle_count = static_cast<uint32_t>(part.size());
  return view;
}

std::vector<uint32_t> AssetCache::emissive_among(const DeviceMesh& mesh,
                                                 const std::vector<uint32_t>& triangles,
                                                 const TextureBinding& emission) {
  Storage part(device_, *queue_);
  const Buffer<uint8_t> scratch(device_, emissive_search_bytes(emission.texture));
  const Buffer<uint8_t> flags(device_, triangles.size());
  finish_with(*queue_, [&] {
    queue_->clear(scratch.data(), scratch.bytes());
    find_emissive_triangles(queue_->executor(), with_triangles(mesh, triangles, part), emission,
                            scratch.data(), flags.data());
  });
  const std::vector<uint8_t> emits = flags.download(*queue_);
  std::vector<uint32_t> emissive;
  for (size_t i = 0; i < triangles.size(); ++i) {
    if (emits[i] != 0) emissive.push_back(triangles[i]);
  }
  return emissive;
}

std::shared_ptr<const EmissivePart> AssetCache::emissive_part(const DeviceMesh& mesh,
                                                              uint32_t material,
                                                              const TextureBinding* own_emission,
                                                              bool with_bvh) {
  const std::string key =
      fmt::format("glow {} {} {} {}", mesh.serial, material, own_emission != nullptr, with_bvh);
  return find_or_load<EmissivePart>(key, [&](Storage& storage) {
    const MeshByMaterial& host = by_material(mesh);
    const std::vector<uint32_t>& own = host.triangles_of[material];
    const std::vector<uint32_t> emissive =
        own_emission != nullptr && !own.empty() ? emissive_among(mesh, own, *own_emission) : own;
    const AreaImage image = tabulate_area(host.vertices, host.triangles, emissive);
    MeshBvh tree{};
    if (with_bvh && image.area > 0) {
      Storage part(device_, *queue_);
      finish_with(*queue_,
                  [&] { tree = build_bvh(with_triangles(mesh, emissive, part), storage); });
    }
    return EmissivePart{{storage.upload(emissive), storage.upload(image.cdf),
                         static_cast<uint32_t>(image.cdf.size()), static_cast<float>(image.area)},
                        image.bounds,
                        tree};
  });
}

std::vector<BvhNode> AssetCache::top_level(const std::vector<Box>& boxes) {
  // Over a few objects, the same code on the CPU is done before a GPU would have begun.
  constexpr size_t kLeastForDevice = 512;
  if (boxes.size() == 1) return {};
  if (boxes.size() >= kLeastForDevice) return BvhBuilder(device_, *queue_).build(boxes);
  const std::unique_ptr<Device> cpu = open_cpu();
  return BvhBuilder(*cpu, *cpu->make_queue()).build(boxes);
}

}  // namespace shadekiln
