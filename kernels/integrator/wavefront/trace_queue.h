// The kernel that traces a queue of rays. Rays differ widely in length, so a lane whose ray has
// ended takes another.
#pragma once

#include "kernels/bvh/scene_rays.h"
#include "kernels/exec/launch_queue.h"
#include "kernels/exec/work_queue.h"

namespace shadekiln {

/// `Stage` has a `Search` from scene_rays.h, its `wave`, its `rays` and their `counter()`, and for
/// each ray `begin` and `end`.
template <class Stage>
struct TraceQueue {
  static constexpr int kLanes = kWarpSize;
  static constexpr int kBlocksPerMultiprocessor = Stage::kBlocksPerMultiprocessor;

  /// A warp takes new rays once this many lanes have none. Fewer would mix rays from far apart.
  static constexpr int kFewestIdle = 16;
  /// It stays with one kind of step while this many lanes want it.
  static constexpr int kFewestInStep = 12;

  Stage stage;

  SK_FLATTEN SK_HD void operator()(Block<kLanes> block) const {
    const uint32_t count = stage.counter().size;
    if (block.index.x * kLanes < count) block.each_lane([&](int /*lane*/) { trace_rays(count); });
  }

  /// Of the ray at `position`, or else of a new one. Returns the position, which is `count` or more
  /// if there is none.
  SK_HD uint32_t start_next_leg(typename Stage::Search& search, uint32_t position, uint32_t count,
                                bool drained) const {
    const bool takes_another = position >= count || !search.needs_another_leg();
    if (takes_another) {
      if (position < count) stage.end(position, search);
      position = drained ? count : stage.counter().take();
    }
    if (position < count) {
      const auto ray = stage.rays[position];
      if (takes_another) stage.begin(stage.wave.batch.frames + ray.scope.frame, search);
      search.start_leg(ray.query(), ray.scope.skipped());
    }
    return position;
  }

  SK_HD void trace_rays(uint32_t count) const {
    TraversalStack stack;
    typename Stage::Search search(stack);
    auto& traversal = search.traversal;
    uint32_t position = UINT32_MAX;
    for (bool drained = false;;) {
      if (count_lanes(traversal.is_done()) >= (drained ? kLanes : kFewestIdle)) {
        if (traversal.is_done()) position = start_next_leg(search, position, count, drained);
        if (!in_any_lane(position < count)) return;
        drained = in_any_lane(position >= count);
      }
      // Lanes wait at their leaves until few others are still descending.
      do {
        if (traversal.is_at_node()) traversal.visit_node();
      } while (count_lanes(traversal.is_at_node()) >= kFewestInStep);
      do {
        if (traversal.is_at_leaf())
          traversal.visit_leaf([&](const Candidate& candidate) { search.on_hit(candidate); });
      } while (count_lanes(traversal.is_at_leaf()) >= kFewestInStep);
    }
  }
};

}  // namespace shadekiln
