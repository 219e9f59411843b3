// Direct light with shadows, in waves: one kernel shades each sample and lists its rays, three
// trace them, and one adds up what they found. As one kernel the same code overflows the
// instruction cache, and leaves the tracer too few warps.
#include <bit>
#include <utility>

#include "kernels/exec/memory.h"
#include "kernels/integrator/wavefront/trace_wave.h"
#include "kernels/raster/hit_tiles.h"

namespace shadekiln {

namespace {

constexpr TextureCode kTextureCode = TextureCode::kSpecialized;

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
    if (sample.index % (Tile::kPixels * hits.layer_count) == 0)
      wave.frame_of_tile[sample.index / Tile::kPixels / hits.layer_count] = sample.frame;
    const Hit hit = hits.at(sample.frame, sample.layer, sample.pixel);
    if (hit.missed()) return;
    const Frame* source = wave.pass.batch.frames + sample.frame;
    const Frame frame = load(source);
    const ImageSample on_image{hits.position(sample.layer, sample.pixel), wave.pass.sample_spacing};
    Path path;
    path.begin(camera_segment(frame, hit, on_image.position),
               Sampler(pixel_key(frame, sample.pixel), hits.first_sample + sample.layer));
    SlotStorage storage;
    const PathVertex vertex =
        PathVertex::at_end_of<kTextureCode>(frame, path.segment, &on_image, storage);
    const Interaction here = Interaction::at(vertex);

    const Rgbf own_light = path.own_light(vertex.surface);

    float from = 0;
    const auto listed = [&](const RayQuery& query, uint32_t light) {
      from = query.from;
      return ListedRay{query.ray.origin, query.to, query.ray.direction,
                       sample.index * 64 + (from > 0 ? ListedRay::kStartsLate : 0) + light};
    };
    SK_NO_UNROLL
    for (uint32_t i = 0; i < frame.light_count; ++i) {
      const Rgbf light = path.draw_light<kTextureCode>(source, wave.transport, vertex, here, i,
                                                       [&](const RayQuery& query) {
                                                         wave.list_ray(listed(query, i));
                                                         return false;
                                                       });
      store(wave.lights + (i * wave.capacity + sample.index), {light, from});
    }
    const bool drew =
        path.draw_ray(source, wave.transport, vertex, here, true,
                      [&](const RayQuery& query, const RayChoice& choice) {
                        // With no bounces, it is traced only for the light that it meets.
                        const ListedRay ray = listed(query, ListedRay::kFromModel);
                        if (frame.has_soft_light_in_the_open) wave.list_ray(ray);
                        else if (meets_a_glow_box(frame, query.ray)) wave.list_probe(ray);
                        else return false;
                        store(wave.model_rays + sample.index, {query.ray, choice, path.absorption});
                        store(wave.model_hits + sample.index, {from, kNoInstance, 0, 0});
                        return true;
                      });
    store(wave.starts + sample.index, {own_light, drew ? 1U : 0U});
  }

  SK_HD static bool meets_a_glow_box(const Frame& frame, const Ray& ray) {
    const BoxRay prepared(ray);
    float nearest = HUGE_VALF;
    for (uint32_t i = 0; i < frame.glow_box_count; ++i)
      nearest = min(nearest, prepared.entry(load(frame.glow_boxes + i).box, 0, FLT_MAX));
    return nearest < HUGE_VALF;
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
      if (lane == 0 && block.index.x == 0 && block.index.y == 0) *wave.counters = {};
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
    const ModelHit hit = load(wave.model_hits + sample.index);
    if (hit.instance == kNoInstance && !frame.has_soft_light_in_the_open) return {sum, 1};
    const ModelRay ray = load(wave.model_rays + sample.index);
    Path path;
    path.begin({ray.ray, {hit.t, hit.instance, hit.triangle, hit.front != 0}}, {0, 0});
    path.absorption = ray.absorption;
    return {sum + ray.choice.weight *
                      path.meet_lights<kTextureCode>(source, wave.transport, ray.choice),
            1};
  }
};

}  // namespace

size_t wave_bytes_per_tile(int layers, uint32_t most_lights) {
  const size_t per_sample = sizeof(SampleStart) + sizeof(ModelRay) + sizeof(ModelHit) +
                            sizeof(ListedRay) + most_lights * sizeof(LightSample) +
                            (most_lights + 1) * (sizeof(ListedRay) + sizeof(DoubtfulHit));
  return per_sample * layers * Tile::kPixels + sizeof(uint32_t) + sizeof(Wave::Counters);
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
  std::byte* rest = scratch.data();
  const auto take = [&]<class T>(T*& array, size_t count) {
    array = reinterpret_cast<T*>(std::exchange(rest, rest + count * sizeof(T)));
  };
  Wave wave{pass, transport, 0, std::bit_floor(Wave::kLanes / layers), capacity};
  take(wave.starts, capacity);
  take(wave.model_rays, capacity);
  take(wave.model_hits, capacity);
  take(wave.lights, size_t{capacity} * most_lights);
  take(wave.probes, capacity);
  take(wave.rays, size_t{capacity} * (most_lights + 1));
  take(wave.doubtful, size_t{capacity} * (most_lights + 1));
  take(wave.frame_of_tile, step);
  take(wave.counters, 1);
  launch_reset(executor, wave.counters);

  const uint32_t tiles = pass.batch.frame_count * tiles_per_frame(pass.hits.size);
  const uint32_t tracers = blocks_for_a_list(executor) / 2;
  for (; wave.first_tile < tiles; wave.first_tile += step) {
    const Grid grid{Tile::kPixels / wave.pixels_per_block, min(step, tiles - wave.first_tile)};
    launch(executor, grid, StartSamples{wave});
    launch(executor, {tracers}, TraceList<Probes>{{wave}});
    launch(executor, {tracers}, TraceList<SceneRays>{{wave}});
    launch(executor, {tracers / 2}, PassHoles{wave, tracers / 2});
    launch(executor, grid, FinishSamples{wave});
  }
}

}  // namespace shadekiln
