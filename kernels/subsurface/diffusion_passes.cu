#include "kernels/exec/memory.h"
#include "kernels/light/path_vertex.h"
#include "kernels/raster/launch_pixels.h"
#include "kernels/raster/launch_tiles.h"
#include "kernels/subsurface/passes.h"

namespace shadekiln {
namespace {

struct LightTexel {
  DiffusionPass pass;
  int first_row;

  SK_HD void operator()(uint32_t /*frame*/, Vec2i texel) const {
    texel.y += first_row;
    const AtlasView& atlas = pass.atlas;
    const int index = texel.y * atlas.side + texel.x;
    const uint32_t triangle = atlas.triangles[index];
    if (triangle == AtlasView::kNoTriangle) {
      pass.map[index] = {Rgbf(0), 0};
      return;
    }

    TrianglePoint point = TrianglePoint::on(load(pass.frame->instances + pass.instance), triangle);
    const glm::mat2 to_weights = inverse(glm::mat2(point.uv_change({1, 0}) * atlas.texels_per_uv,
                                                   point.uv_change({0, 1}) * atlas.texels_per_uv));
    const Vec2f corner = (Vec2f(point.a.u, point.a.v) - atlas.uv_origin) * atlas.texels_per_uv;
    const Vec2f weights = to_weights * (Vec2f(texel) + 0.5F - corner);
    point.weights = {saturate(weights.x), saturate(weights.y)};
    const glm::mat4x3& to_world = point.instance.to_world;
    const auto spacing = [&](const Vec2f& step) {
      return finite(
          length(glm::mat3(to_world) * (point.edge_b() * step.x + point.edge_c() * step.y)));
    };
    pass.spacing[index] = {spacing(to_weights[0]), spacing(to_weights[1])};

    // The point as a ray from just outside would find it.
    const AtlasView::Face face = atlas.faces[triangle];
    const Vec3f normal = unit(point.instance.normal_to_world * point.face_normal());
    const Ray ray{to_world * Vec4f(point.position(), 1), face.reversed != 0 ? normal : -normal};
    const PathVertex vertex = PathVertex::at<TextureFilter::kBilinear>(
        Intersection::from_ray(load(pass.frame), ray,
                               {0, pass.instance, triangle, face.reversed == 0}),
        false);
    pass.map[index] = {irradiance(vertex, hash(pass.seed, index)), face.chart};
  }

  [[nodiscard]] SK_HD Rgbf irradiance(const PathVertex& vertex, uint32_t key) const {
    Rgbf sum(0);
    for (int sample = 0; sample < pass.samples; ++sample) {
      vertex.sample_lights(pass.frame, Sides::kFront, {key, static_cast<uint32_t>(sample)},
                           [&](uint32_t light, const LightSample& incident) {
                             const Rgbf given =
                                 incident.estimate() *
                                 dot(incident.direction, vertex.surface.basis.normal);
                             if (!(max_component(given) > 0)) return;
                             sum += given * (casts_shadows(pass.frame, light, pass.shadows)
                                                 ? vertex.transmittance(pass.frame, incident)
                                                 : 1);
                           });
    }
    return finite(sum / static_cast<float>(pass.samples));
  }
};

/// GPU Gems 1, chapter 16. Its taps at 1.5, 3.5 and 5.5 texels each read two texels.
struct GpuGemsKernel {
  float texel_size;

  [[nodiscard]] SK_HD float reach() const { return 7 * texel_size; }

  SK_HD Rgbf operator()(float distance) const {
    const float x = distance / texel_size;
    const auto beyond = [&](float texels) { return saturate(x - texels); };
    const float red = 0.383F - 0.262F * beyond(0) - 0.0905F * beyond(2) - 0.0275F * beyond(4) -
                      0.003F * beyond(6);
    const float others = 0.5F - 0.375F * beyond(0) - 0.125F * beyond(2);
    return {positive(red), others, others};
  }
};

struct GaussianKernel {
  Rgbf deviation;

  [[nodiscard]] SK_HD float reach() const { return 3.5F * max_component(deviation); }

  SK_HD Rgbf operator()(float distance) const {
    const auto at = [&](float sigma) { return exp(-0.5F * square(distance / max(sigma, 1e-30F))); };
    return {at(deviation.x), at(deviation.y), at(deviation.z)};
  }
};

/// Taps are weighted by their distance on the surface, which undoes the stretch of the UVs. Only
/// those in the texel's own chart count, and the total is divided by their weight, so that a seam
/// neither darkens nor takes light from a neighbour in the map.
template <class Kernel>
struct BlurTexel {
  static constexpr float kMaxTapsEachWay = 64;

  Kernel kernel;
  const IrradianceTexel* from;
  IrradianceTexel* to;
  const Vec2f* spacing;
  int side;
  int axis;

  SK_HD void operator()(size_t index) const {
    const IrradianceTexel center = load(from + index);
    if (center.chart == 0) {
      to[index] = center;
      return;
    }
    const float step = nonzero(axis == 0 ? spacing[index].x : spacing[index].y);
    const float reach = min(kernel.reach() / step, static_cast<float>(side));
    const int stride = 1 + static_cast<int>(reach / kMaxTapsEachWay);
    const int place = axis == 0 ? static_cast<int>(index) % side : static_cast<int>(index) / side;
    const int pitch = axis == 0 ? 1 : side;

    Rgbf total = kernel(0);
    Rgbf sum = center.irradiance * total;
    for (int offset = stride; offset <= static_cast<int>(reach); offset += stride) {
      const Rgbf weight = kernel(static_cast<float>(offset) * step);
      const auto add = [&](int tap) {
        if (place + tap < 0 || place + tap >= side) return;
        const IrradianceTexel texel = load(from + (static_cast<int>(index) + tap * pitch));
        if (texel.chart != center.chart) return;
        sum += texel.irradiance * weight;
        total += weight;
      };
      add(-offset);
      add(offset);
    }
    to[index] = {finite(sum / total), center.chart};
  }
};

template <class Kernel>
void blur(const Executor& executor, const DiffusionPass& pass, const Kernel& kernel) {
  const int side = pass.atlas.side;
  const size_t texels = static_cast<size_t>(side) * side;
  launch_each(executor, texels,
              BlurTexel<Kernel>{kernel, pass.map, pass.scratch, pass.spacing, side, 0});
  launch_each(executor, texels,
              BlurTexel<Kernel>{kernel, pass.scratch, pass.map, pass.spacing, side, 1});
}

}  // namespace

void diffuse_irradiance(const Executor& executor, const DiffusionPass& pass) {
  const int side = pass.atlas.side;
  const size_t rays_per_row = size_t{max(pass.light_count, 1U)} * pass.samples * side;
  const auto rows = static_cast<int>(max<size_t>(kMaxRaysPerLaunch / rays_per_row, 1));
  for (int first = 0; first < side; first += rows)
    launch_pixels<5>(executor, 1, {side, min(rows, side - first)}, LightTexel{pass, first});
  if (max_component(pass.deviation) > 0) blur(executor, pass, GaussianKernel{pass.deviation});
  else blur(executor, pass, GpuGemsKernel{pass.texel_size});
}

}  // namespace shadekiln
