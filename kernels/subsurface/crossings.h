// Where a ray enters and leaves a solid. A point is inside where the winding number is not 0, so
// parts that overlap count once.
#pragma once

#include "kernels/bvh/traverse.h"
#include "kernels/exec/memory.h"
#include "kernels/scene/batch_view.h"

namespace shadekiln {

/// The nearest ones in order, and totals of the rest.
class Crossings {
 public:
  struct Crossing {
    float t;
    uint32_t triangle;
    int step;  ///< The change in the winding number
  };

  /// Finds those before `reach`, and moves those beyond `limit` back to it. `ray` is in the world.
  SK_HD Crossings(const Frame* frame, int instance, const Ray& ray, float reach,
                  float limit = FLT_MAX) {
    collect(frame->interiors[instance].solid,
            load(frame->bvh.instances + instance).to_object_space(ray), reach, limit);
  }

  // These three need every crossing of the ray, since only at infinity is the winding number known.

  [[nodiscard]] SK_HD int winding_at_origin() const { return -total_steps_; }

  [[nodiscard]] SK_HD float length_inside() const {
    int winding = winding_at_origin();
    float length = 0;
    float before = 0;
    for (int i = 0; i < count_; ++i) {
      if (winding != 0) length += nearest_[i].t - before;
      winding += nearest_[i].step;
      before = nearest_[i].t;
    }
    // Beyond those that were kept, overlapping parts count twice.
    return length + abs(dropped_moment_ - static_cast<float>(winding) * before);
  }

  /// The same, with the gaps between the parts.
  [[nodiscard]] SK_HD float length_to_last(float limit) const {
    return winding_at_limit_ != 0 ? limit : last_;
  }

  /// Whether the ray goes in before `t`, and meets nothing more.
  [[nodiscard]] SK_HD bool only_enters_before(float t) const {
    return count_ == 1 && nearest_[0].step > 0 && nearest_[0].t < t;
  }

  /// Where the ray first gets outside, or null. `winding` follows it there, or to `end`.
  SK_HD const Crossing* first_exit(int& winding, float end = FLT_MAX) const {
    for (int i = 0; i < count_ && nearest_[i].t < end; ++i) {
      winding += nearest_[i].step;
      const bool touches_next =
          i + 1 < count_ && nearest_[i + 1].t < nearest_[i].t * (1 + 0x1p-14F);
      if (winding == 0 && !touches_next) return nearest_ + i;
    }
    return nullptr;
  }

 private:
  static constexpr int kKept = 16;

  SK_HD SK_NOINLINE void collect(MeshBvh solid, Ray ray, float reach, float limit) {
    TraversalStack stack;
    Traversal<ChildOrder::kAny> traversal(stack);
    traversal.start(solid, {ray, 0, reach});
    traversal.finish([&](const Candidate& candidate) {
      add({candidate.hit.t, candidate.hit.triangle, candidate.hit.front ? 1 : -1}, limit);
    });
  }

  SK_HD void add(Crossing crossing, float limit) {
    total_steps_ += crossing.step;
    if (crossing.t < limit) last_ = max(last_, crossing.t);
    else winding_at_limit_ -= crossing.step;
    crossing.t = min(crossing.t, limit);

    int place = count_;
    for (; place > 0 && nearest_[place - 1].t > crossing.t; --place)
      put(place, nearest_[place - 1]);
    put(place, crossing);
    count_ = min(count_ + 1, kKept);
  }

  SK_HD void put(int place, const Crossing& crossing) {
    if (place < kKept) nearest_[place] = crossing;
    else dropped_moment_ -= static_cast<float>(crossing.step) * crossing.t;
  }

  Crossing nearest_[kKept];
  int count_ = 0;
  int total_steps_ = 0;
  int winding_at_limit_ = 0;
  float last_ = 0;
  float dropped_moment_ = 0;
};

}  // namespace shadekiln
