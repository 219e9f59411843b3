// The path tracer's kernel. A warp owns every sample of a few pixels, and a lane whose path ends
// takes the next sample from that pool while its neighbours go on.
#pragma once

#include <bit>

#include "kernels/exec/memory.h"
#include "kernels/integrator/wavefront/path.h"
#include "kernels/raster/launch_tiles.h"

namespace shadekiln {

/// `Tracer` is Path, or a kind of it that can also be inside an object.
template <class Tracer>
struct PathPool {
  static constexpr int kLanes = 32;
  static constexpr int kBlocksPerMultiprocessor = 16;
  static constexpr int kMaxPaths = 256;
  /// A shadow catcher's alpha is a ratio, which a single sample of each light would bias.
  static constexpr uint32_t kCatcherSamples = 4;

  struct Shared {
    PixelSum results[kMaxPaths];  ///< By pixel, then by layer
    int taken;
  };

  ShadePass pass;
  Transport transport;
  uint32_t first_tile;
  int pixel_count;  ///< In a pool; a power of two

  /// The pixels of one pool.
  struct Run {
    Tile tile;
    uint32_t first;

    [[nodiscard]] SK_HD Vec2i pixel(int i) const { return tile.pixel(first + i); }
  };

  /// A path's place in its pool and on the image.
  struct Start {
    int item;
    int layer;
    Vec2i pixel;
  };

  SK_HD void operator()(Block<kLanes> block, Shared& shared) const {
    const uint32_t number = first_tile + block.index.y;
    if (!transport.shows_environment && pass.hits.touched[number] == 0) return;
    const Run run{pass.hits.tile(number), block.index.x * pixel_count};
    block.phase([&](int lane) {
      if (lane == 0) shared.taken = 0;
    });
    block.phase([&](int /*lane*/) { follow_paths(run, shared); });
    block.each_lane([&](int lane) {
      for (int i = lane; i < pixel_count; i += kLanes) {
        if (pass.hits.contains(run.pixel(i)))
          pass.add_and_finish(run.tile.frame, run.pixel(i),
                              shared.results + i * pass.hits.layer_count);
      }
    });
  }

  /// One loop runs through every vertex of every path that this lane takes.
  SK_HD void follow_paths(const Run& run, Shared& shared) const {
    const Frame* frame = pass.batch.frames + run.tile.frame;
    Tracer path;
    Start start{};
    bool pool_is_empty = false;
    for (bool alive = false;;) {
      if (!alive && !pool_is_empty) {
        alive = take_path(run, shared, start, path);
        pool_is_empty = !alive;
      }
      if (!in_any_lane(alive)) return;
      if (alive) alive = advance(frame, start, path, shared.results[start.item]);
    }
  }

  /// False if the path ends.
  SK_HD bool advance(const Frame* frame, const Start& start, Tracer& path, PixelSum& result) const {
    if constexpr (requires { path.is_inside; }) {
      if (path.is_inside) return path.walk(frame, transport, result.radiance);
    }
    const ImageSample image_sample{pass.hits.position(start.layer, start.pixel),
                                   pass.sample_spacing};
    SlotStorage storage;
    const PathVertex vertex = PathVertex::at_end_of(
        load(frame), path.segment, path.depth == 0 ? &image_sample : nullptr, storage);

    if (path.depth > 0 || !vertex.surface.material->catches_shadows)
      return path.advance(frame, transport, vertex, result.radiance);

    const uint32_t first = (pass.hits.first_sample + start.layer) * kCatcherSamples;
    const uint32_t key = pixel_key(*frame, start.pixel);
    result =
        background(frame, transport, -vertex.surface.to_viewer,
                   transport.shadows ? vertex.shadow(frame, key, first, kCatcherSamples, 0) : 0);
    return false;
  }

  /// Takes the pool's next sample that has a hit. False if there is none.
  SK_HD bool take_path(const Run& run, Shared& shared, Start& start, Tracer& path) const {
    const Frame* source = pass.batch.frames + run.tile.frame;
    const Frame frame = load(source);
    const int layers = pass.hits.layer_count;
    for (int item = 0; (item = increment_in_block(shared.taken)) < pixel_count * layers;) {
      start = {item, item % layers, run.pixel(item / layers)};
      if (!pass.hits.contains(start.pixel)) continue;
      const Hit hit = pass.hits.at(run.tile.frame, start.layer, start.pixel);
      const Vec2f position = pass.hits.position(start.layer, start.pixel);
      if (!hit.missed()) {
        shared.results[item] = {Rgbf(0), 1};
        path.begin(camera_segment(frame, hit, position),
                   Sampler(pixel_key(frame, start.pixel), pass.hits.first_sample + start.layer));
        return true;
      }
      shared.results[item] =
          background(source, transport, frame.rays.through(position, frame.orthographic).direction);
    }
    return false;
  }
};

template <class Tracer>
void launch_paths(const Executor& executor, const ShadePass& pass, const Transport& transport,
                  size_t rays_per_vertex) {
  if (!transport.shows_environment) fill_untouched_tiles(executor, pass);
  const auto layers = static_cast<uint32_t>(pass.hits.layer_count);
  const uint32_t pixels = std::bit_floor(PathPool<Tracer>::kMaxPaths / layers);
  // Roulette keeps the mean path short, however many bounces are allowed. The floor keeps a run of
  // tiles within a grid's rows.
  const size_t rays = max<size_t>(rays_per_vertex * (min(transport.bounces, 7) + 1) * layers, 16);
  in_runs_of_tiles(pass.batch.frame_count * tiles_per_frame(pass.hits.size), rays,
                   [&](uint32_t first, uint32_t count) {
                     launch(executor, {Tile::kPixels / pixels, count},
                            PathPool<Tracer>{pass, transport, first, static_cast<int>(pixels)});
                   });
}

}  // namespace shadekiln
