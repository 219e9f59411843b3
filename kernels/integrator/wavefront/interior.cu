// The interior stage: a kernel for each subsurface technique, and one for shadow catchers. Their
// rays depend on each other, so they trace them as they go.
#include "kernels/exec/launch_queue.h"
#include "kernels/integrator/wavefront/sample_lights.h"
#include "kernels/integrator/wavefront/stages.h"
#include "kernels/models/random_walk.h"
#include "kernels/models/texture_diffusion.h"
#include "kernels/subsurface/absorbed_light.h"
#include "kernels/subsurface/boundary.h"
#include "kernels/subsurface/diffused_light.h"
#include "kernels/subsurface/scattered_once.h"
#include "kernels/subsurface/walk.h"

namespace shadekiln {

namespace {

/// An entry of one of the queues.
struct InteriorPoint {
  uint32_t index;
  ShadingPoint point;
  RayHit hit;
  const Frame* frame;
  PathVertex vertex;

  SK_HD InteriorPoint(const Wave& wave, Subsurface kind, uint32_t position)
      : index(wave.interior_queue(kind)[position]),
        point(wave.points[index]),
        hit(load(wave.hits + index).hit()),
        frame(wave.batch.frames + point.frame),
        vertex{{point.position, point.to_viewer, point.face_normal.value(),
                Basis<float>::about(point.normal), point.material, nullptr, Vec2f(0)},
               point.ray_origin(hit.instance)} {
    vertex.ray_origin.is_camera_point = wave.turn == 0;
  }

  /// For light that has no noise to speak of, and is not to be filtered.
  SK_HD void add_smooth_light(const Wave& wave, const Rgbf& light) const {
    add_light(wave.turn == 0 ? wave.slots.emitted : wave.slots.indirect, point.path.slot,
              point.throughput * light);
  }

  SK_HD void go_on_to_shading(const Wave& wave) const {
    wave.points.set(index, point);
    const float occlusion = load_slot<false>(wave, index, *point.material, kOcclusionSlot).x;
    if (wave.turn == 0) queue_for_shading<true, false>(wave, index, point, occlusion);
    else queue_for_shading<false, false>(wave, index, point, occlusion);
  }
};

struct CatcherStage {
  static constexpr int kBlocksPerMultiprocessor = 4;
  /// Its alpha is a ratio, which a single sample of each light would bias.
  static constexpr uint32_t kSamples = 4;
  Wave wave;

  SK_HD void operator()(uint32_t position) const {
    const InteriorPoint at(wave, Subsurface::kNone, position);
    const PathId& path = at.point.path;
    ShadowShare share;
    for (uint32_t i = 0; wave.transport.shadows && i < kSamples; ++i) {
      at.vertex.sample_lights(at.frame, Sides::kFront,
                              {path.pixel_key, path.sample() * kSamples + i},
                              [&](uint32_t /*light*/, const LightSample& incident) {
                                share.add(at.frame, at.vertex, incident);
                              });
    }
    const Vec4f seen =
        background(at.frame, wave.transport.shows_environment, -at.point.to_viewer, share.value(0));
    store(wave.slots.emitted + path.slot, {Rgbf(seen), seen.w});
  }
};

struct AbsorptionStage {
  static constexpr int kBlocksPerMultiprocessor = 4;
  Wave wave;

  SK_HD void operator()(uint32_t position) const {
    InteriorPoint at(wave, Subsurface::kAbsorption, position);
    const auto slots = ModelSlots<Translucent>::at(wave, at.index, *at.point.material);
    at.vertex.surface.slots = slots.slots;
    move_to_entrance(at.frame, at.hit.triangle, at.vertex);
    at.add_smooth_light(wave, absorbed_light(at.frame, wave.transport, at.vertex,
                                             wave.sampler(at.point.path, Purpose::kInterior)));
    at.point.place(at.vertex.ray_origin);
    at.point.convex_instance = RayScope::kNothingSkipped;
    at.point.normal = at.vertex.surface.basis.normal;
    at.hit.front = at.point.front;
    store(wave.hits + at.index, PathHit::of(at.hit, 0));
    at.go_on_to_shading(wave);
  }
};

struct DiffusionStage {
  static constexpr int kBlocksPerMultiprocessor = 5;
  Wave wave;

  SK_HD void operator()(uint32_t position) const {
    InteriorPoint at(wave, Subsurface::kDiffusion, position);
    const Material& material = *at.point.material;
    if (Rgbf irradiance;
        read_irradiance(at.frame, at.hit, load_uv(wave, at.index, material), irradiance)) {
      const Vec3f up(0, 0, 1);
      const auto slots = ModelSlots<TextureDiffusion>::at(wave, at.index, material);
      at.add_smooth_light(wave,
                          irradiance * eval_at<TextureDiffusion>(wave.transport.precision, material,
                                                                 slots.slots, up, up));
      at.point.is_lit = false;
    }
    at.go_on_to_shading(wave);
  }
};

struct SingleScatterStage {
  static constexpr int kBlocksPerMultiprocessor = 4;
  Wave wave;

  SK_HD void operator()(uint32_t position) const {
    InteriorPoint at(wave, Subsurface::kSingleScatter, position);
    const auto slots = ModelSlots<SingleScatter>::at(wave, at.index, *at.point.material);
    at.vertex.surface.slots = slots.slots;
    move_to_entrance(at.frame, at.hit.triangle, at.vertex);
    const Rgbf light =
        ScatteredOnce(at.frame, at.vertex)
            .radiance(wave.transport.shadows, wave.sampler(at.point.path, Purpose::kInterior));
    add_light(wave.slots.indirect, at.point.path.slot, at.point.throughput * light);
  }
};

/// A whole walk counts as one vertex of its path. Walks differ widely in length, so a lane whose
/// walk has ended takes another.
struct RandomWalkStage {
  static constexpr int kLanes = kWarpSize;
  static constexpr int kBlocksPerMultiprocessor = 16;
  Wave wave;

  struct Walker {
    Walk walk;
    uint32_t point;
    const Frame* frame;
    Rgbf throughput;
    Rgbf light;
  };

  SK_HD void operator()(Block<kLanes> block) const {
    block.each_lane([&](int /*lane*/) {
      QueueCounter& queue = *wave.interior_queue(Subsurface::kRandomWalk).counter;
      Walker walker;
      for (bool is_inside = false, drained = false;;) {
        while (!is_inside && !drained) {
          const uint32_t position = queue.take();
          drained = position >= queue.size;
          is_inside = !drained && enter(position, walker);
        }
        if (!in_any_lane(is_inside)) return;
        if (is_inside) is_inside = step(walker);
      }
    });
  }

  /// False if the boundary mirrors the path.
  SK_HD bool enter(uint32_t position, Walker& walker) const {
    InteriorPoint at(wave, Subsurface::kRandomWalk, position);
    const auto p = read_parameters<RandomWalk, float>(
        ModelSlots<RandomWalk>::at(wave, at.index, *at.point.material).slots, {});
    move_to_entrance(at.frame, at.hit.triangle, at.vertex);
    const RayOrigin& origin = at.vertex.ray_origin;
    const Vec2f u = wave.sampler(at.point.path, Purpose::kInterior).next_2d();
    const Turn turn = turn_at({0, -at.vertex.surface.basis.normal, -origin.face_normal},
                              -at.point.to_viewer, 1 / p.ior, u.x);
    const Ray ray{origin.on_side_of(turn.direction), turn.direction};
    if (!turn.passes) {
      leave(at.point, ray, at.point.throughput, 0);
      return false;
    }
    if (wave.turn == 0 && wave.slots.are_split())
      store(wave.slots.reflectance + at.point.path.slot, {p.albedo, 0});
    walker = {{.medium = {p.scattering, p.absorption, p.ior, p.g, origin.instance},
               .random = {hash(bit_cast<uint32_t>(u.x), bit_cast<uint32_t>(u.y)), 0},
               .ray = ray,
               .density = Rgbf(1),
               .unabsorbed = Rgbf(1),
               .channel = static_cast<int>(3 * u.y),
               .winding = 0,
               .steps = 0,
               .reflections = kMaxConnectedReflections + 1},
              at.index,
              at.frame,
              at.point.throughput * p.albedo,
              Rgbf(0)};
    return true;
  }

  /// False if the walk ends.
  SK_HD bool step(Walker& walker) const {
    Walk& walk = walker.walk;
    const Walk::Outcome outcome = walk.step(walker.frame);
    if (outcome == Walk::Outcome::kReflected) return true;
    if (outcome == Walk::Outcome::kScattered) {
      walker.light += walk.gather(walker.frame, wave.transport.shadows);
      if (walk.scatter()) return true;
    }
    const ShadingPoint point = wave.points[walker.point];
    add_light(wave.slots.indirect, point.path.slot, walker.throughput * walker.light);
    if (outcome == Walk::Outcome::kLeft)
      leave(point, walk.ray, walker.throughput * walk.weight(),
            walk.reflections <= kMaxConnectedReflections ? kLeavingPdf : 0);
    return false;
  }

  SK_HD void leave(ShadingPoint point, const Ray& ray, const Rgbf& throughput, float pdf) const {
    point.path.set(PathId::kWeighsLightsApart, false);
    wave.push_ray(
        {ray.origin, 0, ray.direction, {point.frame}, throughput, point.cone, point.path, pdf});
  }
};

}  // namespace

void interior_stage(const Executor& executor, const Wave& wave, Subsurface kind) {
  const uint32_t* size = &wave.interior_queue(kind).counter->size;
  switch (kind) {
    case Subsurface::kNone: launch_over(executor, size, CatcherStage{wave}); break;
    case Subsurface::kAbsorption: launch_over(executor, size, AbsorptionStage{wave}); break;
    case Subsurface::kDiffusion: launch_over(executor, size, DiffusionStage{wave}); break;
    case Subsurface::kSingleScatter: launch_over(executor, size, SingleScatterStage{wave}); break;
    case Subsurface::kRandomWalk: launch_persistent(executor, RandomWalkStage{wave}, false); break;
  }
}

}  // namespace shadekiln
