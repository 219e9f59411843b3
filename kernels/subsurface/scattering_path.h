// A path that can also scatter inside an object.
#pragma once

#include "kernels/subsurface/scattered_once.h"
#include "kernels/subsurface/subsurface_path.h"
#include "kernels/subsurface/walk.h"

namespace shadekiln {

struct ScatteringPath : SubsurfacePath {
  bool is_inside = false;  ///< `walk` then takes the place of `advance`.

  SK_HD bool advance(const Frame* frame, const Transport& transport, PathVertex vertex,
                     Rgbf& radiance) {
    const Subsurface kind = vertex.surface.material->subsurface;
    if (kind != Subsurface::kSingleScatter && kind != Subsurface::kRandomWalk)
      return SubsurfacePath::advance(frame, transport, vertex, radiance);
    move_to_entrance(frame, segment.hit.triangle, vertex);
    if (depth == 0) radiance += vertex.surface.slots[kEmissionSlot];
    if (kind == Subsurface::kRandomWalk) return enter(frame, transport, vertex, radiance);
    radiance += throughput * ScatteredOnce(frame, vertex).radiance(transport.shadows, sampler);
    return false;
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
    const Departure& departure = vertex.departure;
    const Vec2f u = sampler.next_2d();
    const Turn turn = turn_at({0, -vertex.surface.basis.normal, -departure.face_normal},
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
