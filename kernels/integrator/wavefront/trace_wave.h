// The kernels that trace the rays which a wave has listed.
#pragma once

#include "kernels/integrator/wavefront/wave.h"

namespace shadekiln {

/// The wave's rays, through the whole scene.
struct SceneRays {
  Wave wave;

  [[nodiscard]] SK_HD Wave::ListCounters& counters() const { return wave.counters->rays; }

  SK_HD Traversal begin(uint32_t position, Traversal::Storage& stack) const {
    const ListedRay ray = load(wave.rays + position);
    return {load(wave.frame_of(ray)).bvh, wave.query_of(ray), stack};
  }

  /// The traversal took everything as opaque. It may be sent on.
  SK_HD void end(uint32_t position, Traversal& traversal) const {
    const RayHit& hit = traversal.nearest();
    if (hit.missed()) return;
    const ListedRay ray = load(wave.rays + position);
    const Frame* frame = wave.frame_of(ray);
    const bool culled = frame->has_single_sided && is_culled(frame, hit);
    // A ray that enters a closed mesh soon meets its far side, which leaves no doubt.
    if (culled && traversal.stopped_early()) traversal.go_on();
    else if (!culled && (!frame->has_cutouts || is_opaque(frame, hit))) wave.settle(ray, hit);
    else
      store(wave.doubtful + atomic_increment(wave.counters->doubtful),
            {position, hit.t, static_cast<uint32_t>(hit.instance), hit.front ? 1U : 0U,
             hit.triangle});
  }
};

/// Its probes, through the emitters alone. That tree is small, and nearly every probe misses it.
struct Probes {
  Wave wave;

  [[nodiscard]] SK_HD Wave::ListCounters& counters() const { return wave.counters->probes; }

  SK_HD Traversal begin(uint32_t position, Traversal::Storage& stack) const {
    const ListedRay ray = load(wave.probes + position);
    RayQuery query = wave.query_of(ray);
    query.any_hit = true;
    return {load(wave.frame_of(ray)).glow_bvh, query, stack};
  }

  SK_HD void end(uint32_t position, const Traversal& traversal) const {
    if (!traversal.nearest().missed()) wave.list_ray(load(wave.probes + position));
  }
};

/// Rays differ widely in length, so a lane whose ray has ended takes another from the list.
template <class List>
struct TraceList {
  static constexpr int kLanes = 32;
  static constexpr int kBlocksPerMultiprocessor = 28;
  /// A warp tests triangles once fewer lanes than this are still descending.
  static constexpr int kFewestDescending = 16;
  /// It takes new rays once this many lanes have none. Fewer would mix rays from far apart.
  static constexpr int kFewestIdle = 18;

  List list;

  SK_HD void operator()(Block<kLanes> block) const {
    block.each_lane([&](int /*lane*/) { trace_rays(list.counters().listed); });
  }

  SK_HD void trace_rays(uint32_t count) const {
    Traversal::Storage stack;
    Traversal traversal;
    uint32_t taken = UINT32_MAX;
    for (bool list_is_empty = count == 0;;) {
      if (in_many_lanes(traversal.is_done(), list_is_empty ? kLanes : kFewestIdle)) {
        if (traversal.is_done() && taken < count) list.end(taken, traversal);
        if (traversal.is_done()) taken = list_is_empty ? count : take_ray(count, stack, traversal);
        if (!in_any_lane(taken < count)) return;
        list_is_empty = in_any_lane(taken >= count);
      }
      do {
        // Two steps to each vote, which costs a sixth of a step.
        if (traversal.is_at_inner_node()) traversal.descend();
        if (traversal.is_at_inner_node()) traversal.descend();
      } while (in_many_lanes(traversal.is_at_inner_node(), kFewestDescending));
      if (!traversal.is_done() && !traversal.is_at_inner_node()) traversal.pass_leaf();
    }
  }

  /// Returns its position in the list, which is `count` or more if none was left.
  SK_HD uint32_t take_ray(uint32_t count, Traversal::Storage& stack, Traversal& traversal) const {
    const uint32_t position = atomic_increment(list.counters().taken);
    if (position < count) traversal = list.begin(position, stack);
    return position;
  }
};

/// The few hits that may be on a hole are looked at here, which keeps the tracer light.
struct PassHoles {
  static constexpr int kLanes = 64;
  static constexpr int kBlocksPerMultiprocessor = 12;
  Wave wave;
  uint32_t block_count;

  SK_HD void operator()(Block<kLanes> block) const {
    block.each_lane([&](uint32_t lane) {
      for (uint32_t i = block.index.x * kLanes + lane; i < wave.counters->doubtful;
           i += block_count * kLanes) {
        const DoubtfulHit hit = load(wave.doubtful + i);
        const ListedRay ray = load(wave.rays + hit.ray);
        wave.settle(
            ray, pass_holes(wave.frame_of(ray), wave.query_of(ray),
                            {hit.t, static_cast<int>(hit.instance), hit.triangle, hit.front != 0},
                            true));
      }
    });
  }
};

}  // namespace shadekiln
