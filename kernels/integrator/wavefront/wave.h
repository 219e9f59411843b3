// A wave is as many samples as its memory holds. Their paths grow by one vertex in each turn, all
// through the same stages; integrator.cpp has the loop.
#pragma once

#include "kernels/exec/work_queue.h"
#include "kernels/film/film_pass.h"
#include "kernels/film/sample_list.h"
#include "kernels/integrator/wavefront/work_items.h"
#include "kernels/scene/transport.h"

namespace shadekiln {

/// A path's random numbers in one turn. Those of its first three turns are stratified together,
/// with the lowest dimensions for the choices that matter most.
class TurnNumbers {
 public:
  SK_HD TurnNumbers(const PathId& path, int turn)
      : point_(path.pixel_key + (turn > 2 ? turn : 0) * 0x85ebca6bU, path.sample()),
        first_(turn == 0   ? 0
               : turn == 2 ? 10
                           : 3) {}

  [[nodiscard]] SK_HD Vec3f for_bsdf() const { return {at(0), at(1), at(first_ == 0 ? 2 : 5)}; }
  // The first turn has no use for these.
  [[nodiscard]] SK_HD Vec2f for_light() const { return {at(2), at(3)}; }
  [[nodiscard]] SK_HD float for_light_choice() const { return at(4); }
  [[nodiscard]] SK_HD float for_roulette() const { return at(6); }

 private:
  [[nodiscard]] SK_HD float at(int offset) const { return point_[first_ + offset]; }

  SobolPoint point_;
  int first_;
};

/// What takes numbers of its own, apart from those.
enum class Purpose : uint8_t { kInterior, kFirstLightChoice, kFirstLight };

/// The queues that one turn fills.
struct TurnCounters {
  static constexpr uint32_t kMostLightSamples = 24;
  static constexpr uint32_t kInteriorKinds = 5;
  static constexpr uint32_t kMostModels = 48;

  QueueCounter hits;
  QueueCounter rays;
  QueueCounter inner_rays;
  /// By subsurface technique. Shadow catchers have the place of Subsurface::kNone.
  QueueCounter interiors[kInteriorKinds];
  /// A queue holds at most one ray of each sample, so no two of a launch add to one slot.
  QueueCounter shadow_rays[kMostLightSamples];
  QueueCounter models[kMostModels];
};

/// Which of a pixel's samples a list's runs stand for.
struct SampleRound {
  /// How many of this pass's samples each pixel has had before, or null if that is `taken` for all.
  const uint16_t* taken_by_pixel = nullptr;
  uint32_t taken = 0;
  bool traces = true;  ///< Without rays, a sample gives only what needs none.
};

struct Wave {
  BatchView batch;
  Transport transport;
  uint32_t sample_count;  ///< Of a pixel, in the job
  SampleRound round;
  int turn = 0;  ///< Also the number of bounces so far
  TurnCounters* counters = nullptr;
  const TurnCounters* last_counters = nullptr;

  bool shares_gpu = false;  ///< With other waves
  uint32_t capacity = 0;
  SampleSpan* samples = nullptr;
  SampleSlots slots{};
  LightWeights* light_weights = nullptr;  ///< By slot
  LightSlot* absorptions = nullptr;       ///< By slot: that of the medium which the path is in

  PlanarArray<PathRay> rays{};
  float* ray_lengths = nullptr;  ///< By ray, if a light may lie along one
  PathHit* hits = nullptr;
  PlanarArray<ShadingPoint> points{};  ///< By hit; in the first turn, by slot
  float* planes = nullptr;
  PlanarArray<IncidentLight> incident{};  ///< An array for each light sample of a point
  PlanarArray<ShadowRay> shadow_rays{};   ///< Likewise
  InnerRay* inner_rays = nullptr;
  ShadingTask* model_queues = nullptr;
  uint32_t* interior_queues = nullptr;

  [[nodiscard]] SK_HD WorkQueue<ShadingTask> model_queue(uint32_t i) const {
    return {model_queues + size_t{i} * capacity, counters->models + i};
  }
  [[nodiscard]] SK_HD WorkQueue<uint32_t> interior_queue(Subsurface kind) const {
    const auto i = static_cast<size_t>(kind);
    return {interior_queues + i * capacity, counters->interiors + i};
  }

  /// One component of a value that varies, for one point.
  [[nodiscard]] SK_HD float* plane(int number, uint32_t point) const {
    return planes + (number * capacity + point);
  }

  /// Where light from this turn's light samples goes.
  [[nodiscard]] SK_HD LightSlot* sampled_light() const {
    return turn == 0 ? slots.direct : slots.indirect;
  }

  [[nodiscard]] SK_HD Sampler sampler(const PathId& path, Purpose purpose,
                                      uint32_t offset = 0) const {
    return Sampler(path.pixel_key, path.sample())
        .branch(turn * 64 + static_cast<uint32_t>(purpose) + offset);
  }

  /// Returns its position.
  SK_HD uint32_t push_ray(const PathRay& ray) const {
    const uint32_t position = counters->rays.grow();
    rays.set(position, ray);
    return position;
  }

  [[nodiscard]] SK_HD LightWeights light_weights_of(const PathRay& ray) const {
    return ray.path.has(PathId::kWeighsLightsApart) ? load(light_weights + ray.path.slot)
                                                    : LightWeights{ray.throughput, 1};
  }
};

}  // namespace shadekiln
