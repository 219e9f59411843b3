// A path whose surfaces can also be translucent, or diffuse their light.
#pragma once

#include "kernels/integrator/wavefront/path.h"
#include "kernels/subsurface/absorbed_light.h"
#include "kernels/subsurface/boundary.h"
#include "kernels/subsurface/diffused_light.h"

namespace shadekiln {

struct SubsurfacePath : Path {
  SK_HD bool advance(const Frame* frame, const Transport& transport, PathVertex vertex,
                     Rgbf& radiance) {
    Surface& surface = vertex.surface;
    const Subsurface kind = surface.material->subsurface;
    SlotStorage first_term;
    if (kind == Subsurface::kAbsorption) {
      move_to_entrance(frame, segment.hit.triangle, vertex);
      radiance += throughput * absorbed_light(frame, transport, vertex, sampler);
      keep_one_term(surface.slots, false, first_term);
      surface.slots = first_term.slots;
    }
    Rgbf irradiance;
    const bool diffused =
        kind == Subsurface::kDiffusion && read_irradiance(frame, segment, irradiance);
    if (diffused) {
      const Vec3f up(0, 0, 1);
      radiance += throughput * irradiance *
                  respond({surface.material, surface.slots, up}, up, transport.precision).value;
    }
    return Path::advance(frame, transport, vertex, radiance, !diffused);
  }
};

}  // namespace shadekiln
