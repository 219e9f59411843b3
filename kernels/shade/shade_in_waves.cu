// Direct light with shadows, in three kernels: one shades each sample and lists its rays, one
// traces them, and one adds up what they found. As one kernel the same code overflows the
// instruction cache, and leaves the tracer too few warps.
#include <bit>

#include "kernels/exec/launch.h"
#include "kernels/scene/hit_tiles.h"
#include "kernels/shade/path.h"

namespace shadekiln {

namespace {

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
  SampleStart* starts;
  ModelRay* model_rays;
  ModelHit* model_hits;
  LightSample* lights;  ///< By light, then by sample
  ListedRay* rays;
  uint32_t* ray_count;

  struct Sample {
    uint32_t index;
    uint32_t frame;
    Vec2i pixel;
    int layer;
  };

  [[nodiscard]] SK_HD bool has_tile(const Grid& block) const {
    return transport.shows_environment || first_tile + block.y < pass.hits.touched_list.size();
  }

  [[nodiscard]] SK_HD Tile tile(uint32_t position) const {
    const uint32_t entry = first_tile + position;
    return pass.hits.tile(transport.shows_environment ? entry : pass.hits.touched_list[entry]);
  }

  /// Calls `visit(sample)` if the lane has one.
  template <class Visit>
  SK_HD void with_sample(const Grid& block, uint32_t lane, const Visit& visit) const {
    const Tile tile = this->tile(block.y);
    const auto layers = static_cast<uint32_t>(pass.hits.layer_count);
    const uint32_t first_pixel = block.x * pixels_per_block;
    const Vec2i pixel = tile.pixel(first_pixel + lane / layers);
    if (lane / layers < pixels_per_block && pass.hits.contains(pixel))
      visit(Sample{(block.y * Tile::kPixels + first_pixel) * layers + lane, tile.frame, pixel,
                   static_cast<int>(lane % layers)});
  }
};

struct StartSamples {
  static constexpr int kLanes = Wave::kLanes;
  static constexpr int kBlocksPerMultiprocessor = 2;
  Wave wave;

  SK_HD void operator()(Block<kLanes> block) const {
    if (!wave.has_tile(block.index)) return;
    block.each_lane([&](int lane) {
      wave.with_sample(block.index, lane, [&](const Wave::Sample& sample) { start(sample); });
    });
  }

  SK_HD void start(const Wave::Sample& sample) const {
    const HitBuffer& hits = wave.pass.hits;
    const Hit hit = hits.at(sample.frame, sample.layer, sample.pixel);
    if (hit.missed()) return;
    const Frame* source = wave.pass.batch.frames + sample.frame;
    const Frame frame = load(source);
    const ImageSample on_image{hits.position(sample.layer, sample.pixel), wave.pass.sample_spacing};
    Path path;
    path.begin(camera_segment(frame, hit, on_image.position),
               Sampler(pixel_key(frame, sample.pixel), hits.first_sample + sample.layer));
    SlotStorage storage;
    const PathVertex vertex = PathVertex::at_end_of(frame, path.segment, &on_image, storage);
    const Interaction here = Interaction::at(vertex);

    float from = 0;
    const auto list = [&](const RayQuery& query, uint32_t light) {
      from = query.from;
      store(wave.rays + atomic_increment(*wave.ray_count),
            {query.ray.origin, query.to, query.ray.direction,
             sample.index * 64 + (from > 0 ? ListedRay::kStartsLate : 0) + light});
    };
    SK_NO_UNROLL
    for (uint32_t i = 0; i < frame.light_count; ++i) {
      const Rgbf light =
          path.draw_light(source, wave.transport, vertex, here, i, [&](const RayQuery& query) {
            list(query, i);
            return false;
          });
      store(wave.lights + (i * wave.capacity + sample.index), {light, from});
    }
    const bool drew =
        path.draw_ray(source, wave.transport, vertex, here, true,
                      [&](const RayQuery& query, const RayChoice& choice) {
                        list(query, ListedRay::kFromModel);
                        store(wave.model_rays + sample.index, {query.ray, choice, path.absorption});
                        store(wave.model_hits + sample.index, {from, kNoInstance, 0, 0});
                        return true;
                      });
    store(wave.starts + sample.index, {path.own_light(vertex.surface), drew ? 1U : 0U});
  }
};

struct TraceWave {
  static constexpr int kLanes = 64;
  static constexpr int kBlocksPerMultiprocessor = 16;
  Wave wave;
  uint32_t block_count;

  SK_HD void operator()(Block<kLanes> block) const {
    block.each_lane([&](uint32_t lane) {
      for (uint32_t i = block.index.x * kLanes + lane; i < *wave.ray_count;
           i += block_count * kLanes) {
        const ListedRay ray = load(wave.rays + i);
        const uint32_t sample = ray.target / 64;
        const uint32_t light = ray.target % 32;
        const Frame* frame = wave.pass.batch.frames +
                             wave.tile(sample / Tile::kPixels / wave.pass.hits.layer_count).frame;
        const float from = (ray.target & ListedRay::kStartsLate) == 0 ? 0
                           : light == ListedRay::kFromModel
                               ? wave.model_hits[sample].t
                               : wave.lights[light * wave.capacity + sample].ray_from;
        const RayHit hit = trace_in(
            frame, {{ray.origin, ray.direction}, from, ray.to, light != ListedRay::kFromModel},
            true);
        if (hit.missed()) continue;
        if (light == ListedRay::kFromModel)
          store(wave.model_hits + sample, {hit.t, hit.instance, hit.triangle, hit.front ? 1U : 0U});
        else store(wave.lights + (light * wave.capacity + sample), {Rgbf(0), 0});
      }
    });
  }
};

struct FinishSamples {
  static constexpr int kLanes = Wave::kLanes;
  static constexpr int kBlocksPerMultiprocessor = 4;
  struct Shared {
    PixelSum results[kLanes];
  };
  Wave wave;

  SK_HD void operator()(Block<kLanes> block, Shared& shared) const {
    if (!wave.has_tile(block.index)) return;
    block.phase([&](int lane) {
      if (lane == 0 && block.index.x == 0 && block.index.y == 0) *wave.ray_count = 0;
      wave.with_sample(block.index, lane, [&](const Wave::Sample& sample) {
        shared.results[lane] = result_of(sample);
      });
    });
    block.each_lane([&](uint32_t lane) {
      if (lane >= wave.pixels_per_block) return;
      const uint32_t first = lane * wave.pass.hits.layer_count;
      wave.with_sample(block.index, first, [&](const Wave::Sample& sample) {
        wave.pass.add_and_finish(sample.frame, sample.pixel, shared.results + first);
      });
    });
  }

  [[nodiscard]] SK_HD PixelSum result_of(const Wave::Sample& sample) const {
    const HitBuffer& hits = wave.pass.hits;
    const Frame* source = wave.pass.batch.frames + sample.frame;
    const Frame frame = load(source);
    if (hits.at(sample.frame, sample.layer, sample.pixel).missed())
      return background(
          source, wave.transport,
          frame.rays.through(hits.position(sample.layer, sample.pixel), frame.orthographic)
              .direction);
    const SampleStart start = load(wave.starts + sample.index);
    Rgbf sum(0);
    for (uint32_t i = 0; i < frame.light_count; ++i)
      sum += load(wave.lights + (i * wave.capacity + sample.index)).light;
    sum += start.own_light;
    if (start.has_model_ray == 0) return {sum, 1};
    const ModelRay ray = load(wave.model_rays + sample.index);
    const ModelHit hit = load(wave.model_hits + sample.index);
    Path path;
    path.begin({ray.ray, {hit.t, hit.instance, hit.triangle, hit.front != 0}}, {0, 0});
    path.absorption = ray.absorption;
    return {sum + ray.choice.weight * path.meet_lights(source, wave.transport, ray.choice), 1};
  }
};

}  // namespace

size_t wave_bytes_per_tile(int layers, uint32_t most_lights) {
  const size_t per_sample = sizeof(SampleStart) + sizeof(ModelRay) + sizeof(ModelHit) +
                            most_lights * sizeof(LightSample) +
                            (most_lights + 1) * sizeof(ListedRay);
  return per_sample * layers * Tile::kPixels + sizeof(uint32_t);
}

void shade_in_waves(const Executor& executor, const ShadePass& pass, const Transport& transport,
                    uint32_t most_lights, std::span<std::byte> scratch) {
  if (!transport.shows_environment) {
    fill_untouched_tiles(executor, pass);
    list_touched_tiles(executor, pass.hits, pass.batch.frame_count);
  }
  const auto layers = static_cast<uint32_t>(pass.hits.layer_count);
  const auto step = static_cast<uint32_t>(scratch.size() /
                                          wave_bytes_per_tile(pass.hits.layer_count, most_lights));
  const uint32_t capacity = step * Tile::kPixels * layers;
  auto* starts = reinterpret_cast<SampleStart*>(scratch.data());
  auto* model_rays = reinterpret_cast<ModelRay*>(starts + capacity);
  auto* model_hits = reinterpret_cast<ModelHit*>(model_rays + capacity);
  auto* lights = reinterpret_cast<LightSample*>(model_hits + capacity);
  auto* rays = reinterpret_cast<ListedRay*>(lights + size_t{capacity} * most_lights);
  auto* ray_count = reinterpret_cast<uint32_t*>(rays + size_t{capacity} * (most_lights + 1));
  Wave wave{pass,     transport, 0,          std::bit_floor(Wave::kLanes / layers),
            capacity, starts,    model_rays, model_hits,
            lights,   rays,      ray_count};
  launch_each(executor, 1, EmptyTheList{{ray_count}});

  const uint32_t tiles = pass.batch.frame_count * tiles_per_frame(pass.hits.size);
  const uint32_t tracers = blocks_for_a_list(executor);
  for (; wave.first_tile < tiles; wave.first_tile += step) {
    const Grid grid{Tile::kPixels / wave.pixels_per_block, min(step, tiles - wave.first_tile)};
    launch(executor, grid, StartSamples{wave});
    launch(executor, {tracers}, TraceWave{wave, tracers});
    launch(executor, grid, FinishSamples{wave});
  }
}

}  // namespace shadekiln
