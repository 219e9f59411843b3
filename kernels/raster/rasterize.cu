#include <bit>

#include "kernels/raster/draw_by_sample.h"
#include "kernels/raster/draw_large_triangles.h"
#include "kernels/raster/draw_small_triangles.h"
#include "kernels/raster/rasterize.h"

namespace shadekiln {
namespace {

/// Every cluster of a launch might be deferred, so this bounds the list of them.
uint32_t draws_per_launch(const DrawGroup& group) {
  constexpr uint32_t kMaxClusters = 1U << 21U;
  return clamp(kMaxClusters / group.most_clusters, 1U, min(group.draw_count, kMaxGridRows));
}

}  // namespace

size_t raster_scratch_size(const DrawGroup& group) {
  return 1 + size_t{draws_per_launch(group)} * group.most_clusters;
}

void rasterize(const Executor& executor, const DrawGroup& group, const HitBuffer& hits,
               uint32_t* scratch, const TileBins& bins) {
  const AppendList deferred{scratch};
  const uint32_t blocks_to_fill_device = executor.on_gpu ? 1024 : 64;
  const uint32_t step = draws_per_launch(group);
  for (uint32_t first = 0; first < group.draw_count; first += step) {
    const DrawGroup part{group.draws + first, min(group.draw_count - first, step),
                         group.most_clusters, group.frames};
    // Where the clusters alone would not fill the device, layers or rows get blocks of their own.
    const uint32_t wanted_stride =
        divide_rounding_up(8 * blocks_to_fill_device, part.most_clusters * part.draw_count);
    const bool by_pixel = hits.layout == HitLayout::kByPixel;
    const auto stride = static_cast<int>(by_pixel ? std::bit_floor(min(wanted_stride, 64U))
                                                  : min<uint32_t>(wanted_stride, hits.layer_count));
    const Grid clusters{part.most_clusters, part.draw_count, static_cast<uint32_t>(stride)};
    launch_reset(executor, deferred.words);
    const auto draw = [&]<bool OneLayer, class Coverage, bool Bins = false>() {
      if (by_pixel)
        launch(executor, clusters, DrawBySample<Coverage>{part, hits, deferred, stride});
      else
        launch(executor, clusters,
               DrawSmallTriangles<OneLayer, Coverage, Bins>{part, hits, deferred, stride, bins});
      launch(executor, {blocks_to_fill_device},
             DrawLargeTriangles<Coverage>{part, hits, deferred, blocks_to_fill_device});
    };
    if (part.frames != nullptr) draw.template operator()<false, CameraCoverage>();
    else if (bins.counts != nullptr) draw.template operator()<true, FullCoverage, true>();
    else if (hits.layer_count == 1) draw.template operator()<true, FullCoverage>();
    else draw.template operator()<false, FullCoverage>();
  }
}

}  // namespace shadekiln
