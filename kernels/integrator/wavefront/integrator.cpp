#include "kernels/integrator/wavefront/integrator.h"

#include "kernels/integrator/wavefront/stages.h"

namespace shadekiln {

namespace {

void shade_points(const Executor& executor, const Wave& wave, const WaveNeeds& needs,
                  const WaveHost& host) {
  for (uint32_t kind = 0; kind < TurnCounters::kInteriorKinds; ++kind) {
    if ((needs.interiors >> kind & 1U) != 0)
      host.run(WaveStage::kInterior,
               [&] { interior_stage(executor, wave, static_cast<Subsurface>(kind)); });
  }
  host.run(WaveStage::kShading, [&] {
    for (uint32_t queue = 0; queue < needs.models.size(); ++queue)
      needs.models[queue](executor, wave, queue);
  });
}

void trace_shadow_rays(const Executor& executor, const Wave& wave, const WaveNeeds& needs) {
  if (needs.wrapped_light) exit_stage(executor, wave);
  const uint32_t queues = wave.turn == 0 ? needs.light_samples : needs.later_light_samples;
  for (uint32_t queue = 0; queue < queues; ++queue)
    occlude_stage(executor, wave, queue, needs.cutouts);
}

}  // namespace

size_t lay_out_wave(Wave& wave, const WaveNeeds& needs, std::byte* memory) {
  size_t used = 0;
  const auto take = [&]<class T>(T*& array, size_t bytes) {
    array = memory == nullptr || bytes == 0 ? nullptr : reinterpret_cast<T*>(memory + used);
    used += divide_rounding_up(bytes, alignof(TurnCounters)) * alignof(TurnCounters);
  };
  const auto arrays = [&]<class T>(T*& first, size_t count) {
    take(first, count * wave.capacity * sizeof(T));
  };
  const auto planar = [&]<class T>(PlanarArray<T>& first, size_t count) {
    first.capacity = wave.capacity;
    take(first.words, count * wave.capacity * sizeof(T));
  };
  take(wave.counters, 2 * sizeof(TurnCounters));
  take(wave.samples, sizeof(SampleSpan));
  SampleSlots& slots = wave.slots;
  arrays(slots.emitted, 1);
  for (LightSlot** part :
       {&slots.direct, &slots.indirect, &slots.unshadowed, &slots.reflectance, &slots.geometry})
    arrays(*part, needs.split_slots ? 1 : 0);
  if (!needs.split_slots) slots.direct = slots.indirect = slots.emitted;
  arrays(wave.light_weights, 1);
  arrays(wave.absorptions, 1);
  planar(wave.rays, 1);
  arrays(wave.ray_lengths, needs.light_in_the_open ? 1 : 0);
  arrays(wave.hits, 1);
  planar(wave.points, 1);
  arrays(wave.planes, needs.planes);
  planar(wave.incident, needs.light_samples);
  planar(wave.shadow_rays, needs.light_samples);
  arrays(wave.inner_rays, needs.wrapped_light ? needs.light_samples + 1 : 0);
  arrays(wave.model_queues, needs.models.size());
  arrays(wave.interior_queues, needs.interiors != 0 ? TurnCounters::kInteriorKinds : 0);
  return used;
}

void trace_wave(const Executor& executor, Wave wave, const WaveNeeds& needs, const FilmPass& pass,
                const Vec2i* offsets, const WaveHost& host) {
  // A GPU idles while the host asks whether any path is left, so it is asked seldom.
  const int turns_between_checks = executor.on_gpu ? 8 : 1;
  const int bounces = wave.transport.bounces;
  TurnCounters* const both_counters = wave.counters;
  for (wave.turn = 0;; ++wave.turn) {
    wave.last_counters = wave.counters;
    wave.counters = both_counters + wave.turn % 2;
    begin_turn(executor, wave);
    if (wave.turn == 0)
      host.run(WaveStage::kCamera,
               [&] { camera_stage(executor, wave, pass, offsets, needs.simple); });
    else host.run(WaveStage::kSurface, [&] { surface_stage(executor, wave, needs.simple); });
    if (wave.turn > bounces) return;

    shade_points(executor, wave, needs, host);
    if (wave.round.traces)
      host.run(WaveStage::kOcclude, [&] { trace_shadow_rays(executor, wave, needs); });
    // The last turn's rays serve only to find lights.
    const bool goes_on = wave.round.traces && (wave.turn < bounces || needs.emitters);
    host.run(WaveStage::kIntersect, [&] {
      if (goes_on || (wave.round.traces && needs.light_in_the_open))
        intersect_stage(executor, wave, needs.cutouts);
      if (needs.light_in_the_open) emission_stage(executor, wave);
    });
    if (!goes_on) return;
    if ((wave.turn + 1) % turns_between_checks == 0 && host.read(&wave.counters->hits.size) == 0)
      return;
  }
}

}  // namespace shadekiln
