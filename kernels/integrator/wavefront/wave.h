// What the kernels of shade_in_waves.cu hand to each other.
#pragma once

#include "kernels/exec/launch.h"
#include "kernels/exec/memory.h"
#include "kernels/integrator/wavefront/path.h"

namespace shadekiln {

/// One sector of memory.
struct alignas(16) ListedRay {
  static constexpr uint32_t kFromModel = 31;
  /// Few rays do. Where it starts is then kept with its light's sample, or its model's hit.
  static constexpr uint32_t kStartsLate = 32;

  Vec3f origin;
  float to;
  Vec3f direction;
  uint32_t target;  ///< Its sample × 64, plus kStartsLate, plus the light that it may put out or
                    ///< kFromModel

  [[nodiscard]] SK_HD uint32_t sample() const { return target / 64; }
  [[nodiscard]] SK_HD uint32_t light() const { return target % 32; }
  [[nodiscard]] SK_HD bool is_from_model() const { return light() == kFromModel; }
  [[nodiscard]] SK_HD bool starts_late() const { return (target & kStartsLate) != 0; }
};

/// A ray that a sample's model drew, which may meet a soft light.
struct alignas(16) ModelRay {
  Ray ray;
  RayChoice choice;
  Rgbf absorption;
};

struct alignas(16) ModelHit {
  float t;
  int instance;
  uint32_t triangle;
  uint32_t front;
};

/// One that may be on a hole.
struct alignas(16) DoubtfulHit {
  uint32_t ray;  ///< Its position in the list
  float t;
  uint32_t instance : 31;
  uint32_t front : 1;
  uint32_t triangle;
};

struct alignas(16) SampleStart {
  Rgbf own_light;
  uint32_t has_model_ray;
};

struct alignas(16) LightSample {
  Rgbf light;
  float ray_from;
};

/// A run of tiles, and the scratch memory that carries its samples from kernel to kernel.
struct Wave {
  static constexpr int kLanes = 256;

  ShadePass pass;
  Transport transport;
  uint32_t first_tile;  ///< Of those that are touched, or of all if the environment shows
  uint32_t pixels_per_block;
  uint32_t capacity;  ///< In samples
  SampleStart* starts = nullptr;
  ModelRay* model_rays = nullptr;
  ModelHit* model_hits = nullptr;
  LightSample* lights = nullptr;  ///< By light, then by sample
  ListedRay* probes = nullptr;    ///< Models' rays that join `rays` only if an emitter is in line
  ListedRay* rays = nullptr;
  DoubtfulHit* doubtful = nullptr;
  uint32_t* frame_of_tile = nullptr;
  struct ListCounters {
    uint32_t listed;
    uint32_t taken;
  };
  struct Counters {
    ListCounters probes;
    ListCounters rays;
    uint32_t doubtful;
  }* counters = nullptr;

  struct Sample {
    uint32_t index;
    uint32_t frame;
    Vec2i pixel;
    int layer;
  };

  [[nodiscard]] SK_HD bool has_tile(const Grid& block) const {
    return transport.shows_environment || first_tile + block.y < pass.hits.touched_list.size();
  }

  [[nodiscard]] SK_HD const Frame* frame_of(const ListedRay& ray) const {
    return pass.batch.frames + frame_of_tile[ray.sample() / Tile::kPixels / pass.hits.layer_count];
  }

  [[nodiscard]] SK_HD LightSample* light_of(const ListedRay& ray) const {
    return lights + (ray.light() * capacity + ray.sample());
  }

  [[nodiscard]] SK_HD RayQuery query_of(const ListedRay& ray) const {
    const float from = !ray.starts_late()    ? 0
                       : ray.is_from_model() ? model_hits[ray.sample()].t
                                             : light_of(ray)->ray_from;
    return {{ray.origin, ray.direction}, from, ray.to, !ray.is_from_model()};
  }

  SK_HD void list_probe(const ListedRay& ray) const {
    store(probes + atomic_increment(counters->probes.listed), ray);
  }

  SK_HD void list_ray(const ListedRay& ray) const {
    store(rays + atomic_increment(counters->rays.listed), ray);
  }

  SK_HD void settle(const ListedRay& ray, const RayHit& hit) const {
    if (hit.missed()) return;
    if (ray.is_from_model())
      store(model_hits + ray.sample(), {hit.t, hit.instance, hit.triangle, hit.front ? 1U : 0U});
    else store(light_of(ray), {Rgbf(0), 0});
  }

  /// Calls `visit(sample)` if the lane has one.
  template <class Visit>
  SK_HD void with_sample(const Grid& block, uint32_t lane, const Visit& visit) const {
    const uint32_t entry = first_tile + block.y;
    const Tile tile =
        pass.hits.tile(transport.shows_environment ? entry : pass.hits.touched_list[entry]);
    const auto layers = static_cast<uint32_t>(pass.hits.layer_count);
    const uint32_t first_pixel = block.x * pixels_per_block;
    const Vec2i pixel = tile.pixel(first_pixel + lane / layers);
    if (lane / layers < pixels_per_block && pass.hits.contains(pixel))
      visit(Sample{(block.y * Tile::kPixels + first_pixel) * layers + lane, tile.frame, pixel,
                   static_cast<int>(lane % layers)});
  }
};

}  // namespace shadekiln
