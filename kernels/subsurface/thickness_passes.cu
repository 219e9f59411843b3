#include "kernels/exec/memory.h"
#include "kernels/raster/launch_pixels.h"
#include "kernels/raster/launch_tiles.h"
#include "kernels/subsurface/boundary.h"
#include "kernels/subsurface/passes.h"
#include "kernels/subsurface/thickness.h"

namespace shadekiln {
namespace {

struct ThicknessPixel {
  static constexpr int kBlocksPerMultiprocessor = 4;

  BatchView batch;
  HitBuffer hits;
  float* thickness;

  SK_HD const HitBuffer& hit_buffer() const { return hits; }

  SK_HD void operator()(uint32_t frame_index, const Vec2i& pixel) const {
    const Hit hit = hits.at(frame_index, 0, pixel);
    thickness[batch.pixel_index(frame_index, pixel)] =
        hit.missed() ? 0 : measure(batch.frames + frame_index, hit, pixel);
  }

  [[nodiscard]] SK_HD float measure(const Frame* frame, Hit hit, const Vec2i& pixel) const {
    const Intersection seen =
        Intersection::from_camera(*frame, hit, hits.position(0, pixel), kSubpixels);
    PathVertex vertex{seen.untextured(), {}};
    vertex.ray_origin = seen.origin_on(vertex.surface);
    move_to_entrance(frame, seen.hit.triangle, vertex);
    const RayOrigin& ray_origin = vertex.ray_origin;
    for (uint32_t i = 0; i < frame->light_count; ++i) {
      if (frame->lights[i].type < LightType::kArea) {
        return thickness_towards(frame, ray_origin, i,
                                 LightCone::of(frame->lights[i], ray_origin.position).center);
      }
    }
    return Crossings(frame, ray_origin.instance, {ray_origin.position, -vertex.surface.to_viewer},
                     FLT_MAX)
        .length_inside();
  }
};

struct DepthTexel {
  DepthMesh mesh;
  HitBuffer hits;
  const DepthMap* maps;

  SK_HD void operator()(uint32_t index, const Vec2i& texel) const {
    const DepthMap map = load(maps + index);
    const Hit hit = hits.at(index, 0, texel);
    map.texels[texel.y * DepthMap::kSide + texel.x] =
        hit.missed() ? DepthMap::kEmpty
                     : map.project(ungrown(hit.triangle(), map.through(texel))).z;
  }

  [[nodiscard]] SK_HD Vec3f ungrown(uint32_t triangle, const Ray& ray) const {
    const BvhTriangle grown = load(mesh.grown_triangles + triangle);
    TrianglePoint point{};
    point.a.position = grown.a;
    point.b.position = grown.b;
    point.c.position = grown.c;
    point.locate(ray);
    const BvhTriangle corners = load(mesh.triangles + triangle);
    return point.blend(corners.a, corners.b, corners.c);
  }
};

}  // namespace

void write_thickness_label(const Executor& executor, const BatchView& batch, const HitBuffer& hits,
                           float* thickness) {
  launch_tiles(executor, batch.frame_count, 4, ThicknessPixel{batch, hits, thickness});
}

void fill_depth_maps(const Executor& executor, const DepthMesh& mesh, const HitBuffer& hits,
                     const DepthMap* maps, uint32_t count) {
  launch_pixels<8>(executor, count, hits.size, DepthTexel{mesh, hits, maps});
}

}  // namespace shadekiln
