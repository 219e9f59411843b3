#include "kernels/shade/path.h"
#include "kernels/trace/launch_tiles.h"

namespace shadekiln {
namespace {

struct PathPixel {
  static constexpr int kBlocksPerMultiprocessor = 4;
  /// A shadow catcher's alpha is a ratio, which a single sample of each light would bias.
  static constexpr uint32_t kCatcherSamples = 4;

  ShadePass pass;
  Transport transport;

  SK_HD const HitBuffer& hit_buffer() const { return pass.hits; }
  [[nodiscard]] SK_HD bool wants(uint32_t tile) const {
    return transport.shows_environment || pass.hits.touched[tile] != 0;
  }

  /// One loop runs through every vertex of every sample, so that a lane whose path ends starts its
  /// next one while its neighbours go on.
  SK_HD void operator()(uint32_t frame_index, const Vec2i& pixel) const {
    const Frame* frame = pass.batch.frames + frame_index;
    const size_t index = pass.batch.pixel_index(frame_index, pixel);
    PixelSum sum = pass.sum_so_far<false>(index);
    Path path;
    int layer = -1;
    for (bool alive = false;;) {
      if (!alive && !start_path(frame_index, pixel, layer, path, sum)) break;
      const ImageSample image_sample{pass.hits.position(layer, pixel), pass.sample_spacing};
      SlotStorage storage;
      const PathVertex vertex = PathVertex::at_end_of(
          load(frame), path.segment, path.depth == 0 ? &image_sample : nullptr, storage);
      if (path.depth == 0 && vertex.surface.material->catches_shadows) {
        const uint32_t first = (pass.first_sample + layer) * kCatcherSamples;
        const float shadow = transport.shadows ? vertex.shadow(frame, pixel_key(*frame, pixel),
                                                               first, kCatcherSamples, 0)
                                               : 0;
        add_background(frame, -vertex.surface.to_viewer, shadow, sum);
        alive = false;
        continue;
      }
      if (path.depth == 0) sum.covered += 1;
      alive = path.advance(frame, transport, vertex, sum.radiance);
    }
    pass.finish<false>(index, sum);
  }

  /// Moves to the next layer that has a hit. False if there is none.
  SK_HD bool start_path(uint32_t frame_index, const Vec2i& pixel, int& layer, Path& path,
                        PixelSum& sum) const {
    const Frame* source = pass.batch.frames + frame_index;
    const Frame frame = load(source);
    while (++layer < pass.hits.layer_count) {
      const Hit hit = pass.hits.at(frame_index, layer, pixel);
      const Vec2f position = pass.hits.position(layer, pixel);
      if (!hit.missed()) {
        path = {camera_segment(frame, hit, position),
                Sampler(pixel_key(frame, pixel), pass.first_sample + layer), Rgbf(1), Rgbf(0), 0};
        return true;
      }
      add_background(source, unit(frame.rays.through(position, frame.orthographic).direction), 0,
                     sum);
    }
    return false;
  }

  /// A sample that sees the background through black of opacity `shadow`.
  SK_HD void add_background(const Frame* frame, const Vec3f& direction, float shadow,
                            PixelSum& sum) const {
    sum.covered += transport.shows_environment ? 1 : shadow;
    if (transport.shows_environment)
      sum.radiance += environment_radiance(frame, direction) * (1 - shadow);
  }
};

}  // namespace

void shade_paths(const Executor& executor, const ShadePass& pass, const Transport& transport,
                 uint32_t most_lights) {
  if (!transport.shows_environment) fill_untouched_tiles(executor, pass);
  // Roulette keeps the mean path short, however many bounces are allowed.
  const size_t rays =
      size_t{most_lights + 1} * (min(transport.bounces, 7) + 1) * pass.hits.layer_count;
  launch_tiles(executor, pass.batch.frame_count, rays, PathPixel{pass, transport});
}

}  // namespace shadekiln
