// A path that can also go below a surface.
#pragma once

#include "kernels/shade/path.h"
#include "kernels/subsurface/absorbed_light.h"
#include "kernels/subsurface/diffused_light.h"
#include "kernels/subsurface/scattered_once.h"
#include "kernels/subsurface/walk.h"

namespace shadekiln {

struct SubsurfacePath : Path {
  bool is_inside = false;  ///< `walk` then takes the place of `advance`.

  SK_HD bool advance(const Frame* frame, const Transport& transport, PathVertex vertex,
                     Rgbf& radiance) {
    Surface& surface = vertex.surface;
    const Subsurface kind = surface.material->subsurface;
    if (kind == Subsurface::kSingleScatter || kind == Subsurface::kRandomWalk) {
      if (depth == 0) radiance += surface.slots[kEmissionSlot];
      if (kind == Subsurface::kRandomWalk) return enter(frame, transport, vertex, radiance);
      radiance += throughput * ScatteredOnce(frame, vertex).radiance(transport.shadows, sampler);
      return false;
    }

    SlotStorage first_term;
    if (kind == Subsurface::kAbsorption) {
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

  /// One step. The whole walk counts as one vertex of the path.
  SK_HD bool walk(const Frame* frame, const Transport& transport, Rgbf& radiance) {
    switch (walk_.step(frame)) {
      case Walk::Outcome::kScattered:
        radiance += throughput * walk_.gather(frame, transport.shadows);
        return is_inside = walk_.scatter();
      case Walk::Outcome::kReflected: return true;
      case Walk::Outcome::kLost: return is_inside = false;
      case Walk::Outcome::kLeft: break;
    }
    is_inside = false;
    throughput *= walk_.weight();
    const bool was_connected = walk_.reflections <= kMaxConnectedReflections;
    return leave(frame, transport, walk_.ray, was_connected ? kLeavingPdf : 0, radiance);
  }

 private:
  SK_HD bool enter(const Frame* frame, const Transport& transport, const PathVertex& vertex,
                   Rgbf& radiance) {
    const auto p = read_parameters<RandomWalk, float>(vertex.surface.slots, {});
    const Entrance entrance = Entrance::of(frame, vertex);
    const Departure& departure = entrance.departure;
    const Vec2f u = sampler.next_2d();
    const Turn turn = turn_at({0, -entrance.normal, -departure.face_normal},
                              -vertex.surface.to_viewer, 1 / p.ior, u.x);
    const Ray ray{departure.on_side_of(turn.direction), turn.direction};
    if (!turn.passes) return leave(frame, transport, ray, 0, radiance);

    throughput *= p.albedo;
    walk_ = {.medium = {p.scattering, p.absorption, p.ior, p.g, departure.instance},
             .random = {hash(bit_cast<uint32_t>(u.x), bit_cast<uint32_t>(u.y)), 0},
             .ray = ray,
             .density = Rgbf(1),
             .unabsorbed = Rgbf(1),
             .channel = static_cast<int>(3 * u.y),
             .winding = 0,
             .steps = 0,
             .reflections = kMaxConnectedReflections + 1};
    return is_inside = true;
  }

  SK_HD bool leave(const Frame* frame, const Transport& transport, const Ray& ray, float pdf,
                   Rgbf& radiance) {
    return follow(frame, transport, {ray}, {ray.origin, Vec3f(0), pdf, throughput}, radiance);
  }

  Walk walk_;
};

}  // namespace shadekiln
