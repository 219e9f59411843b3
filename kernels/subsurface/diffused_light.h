// `texture_diffusion`: reads an object's blurred irradiance map.
#pragma once

#include "kernels/exec/memory.h"
#include "kernels/scene/batch_view.h"

namespace shadekiln {

/// Bilinear over the texels of the point's own chart. False where there are none, and on the inside
/// of the surface.
SK_HD inline bool read_irradiance(const Frame* frame, const RayHit& hit, const Vec2f& uv,
                                  Rgbf& irradiance) {
  const Interior& interior = frame->interiors[hit.instance];
  const AtlasView atlas = interior.atlas;
  const AtlasView::Face face = atlas.faces[hit.triangle];
  if (hit.front == (face.reversed != 0)) return false;

  const Vec2f corner = (uv - atlas.uv_origin) * atlas.texels_per_uv - 0.5F;
  const Vec2f low = glm::floor(corner);
  Vec4f sum(0);
  for (int i = 0; i < 4; ++i) {
    const Vec2f place = low + Vec2f(i % 2, i / 2);
    const Vec2i texel = glm::clamp(Vec2i(place), 0, atlas.side - 1);
    const IrradianceTexel found = load(interior.irradiance + (texel.y * atlas.side + texel.x));
    const Vec2f weight = 1.0F - glm::abs(corner - place);
    if (found.chart == face.chart) sum += Vec4f(found.irradiance, 1) * (weight.x * weight.y);
  }
  irradiance = Rgbf(sum) / nonzero(sum.w);
  return sum.w > 0;
}

}  // namespace shadekiln
