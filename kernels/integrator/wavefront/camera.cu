// The camera stage: starts a path at each of the wave's samples.
#include "kernels/exec/launch_queue.h"
#include "kernels/integrator/wavefront/stages.h"
#include "kernels/integrator/wavefront/surface.h"

namespace shadekiln {

namespace {

struct ChooseSamples {
  SampleSpan* chosen;
  SampleSpan list;
  uint32_t begin;
  uint32_t end;

  SK_HD void operator()(size_t /*index*/) const { *chosen = list.part(begin, end); }
};

struct ResetCounters {
  static constexpr int kLanes = 128;
  static constexpr int kCounters = sizeof(TurnCounters) / sizeof(QueueCounter);
  static_assert(kCounters <= kLanes);
  TurnCounters* counters;

  SK_HD void operator()(Block<kLanes> block) const {
    block.each_lane([&](int lane) {
      if (lane >= kCounters) return;
      QueueCounter& counter = reinterpret_cast<QueueCounter*>(counters)[lane];
      counter.size = counter.taken = 0;
    });
  }
};

template <bool Simple>
struct CameraStage {
  static constexpr int kBlocksPerMultiprocessor = Simple ? 5 : 4;
  Wave wave;
  HitBuffer hits;
  const Vec2i* offsets;
  float sample_spacing;

  SK_FLATTEN SK_HD void operator()(uint32_t slot) const {
    const SampleSpan samples = load(wave.samples);
    const uint32_t run = samples.run_of(slot);
    const uint32_t pixel_index = load(samples.runs + run).pixel;
    const SampleRound& round = wave.round;
    const uint32_t ordinal =
        slot - samples.first_slot(run) +
        (round.taken_by_pixel != nullptr ? round.taken_by_pixel[pixel_index] : round.taken);
    // A pixel that takes more samples than there are positions goes through those again.
    const uint32_t layer = ordinal % hits.layer_count;
    const uint32_t sample =
        ordinal / hits.layer_count * wave.sample_count + hits.first_sample + layer;

    const SampleSlots& slots = wave.slots;
    if (slots.are_split()) {
      store(slots.unshadowed + slot, {});
      store(slots.reflectance + slot, {});
      if (round.traces) store(slots.direct + slot, {});
      if (round.traces) store(slots.indirect + slot, {});
    }

    const uint32_t frame_index = wave.batch.frame_at(pixel_index);
    const Vec2i pixel = wave.batch.pixel_at(pixel_index);
    const Frame frame = load(wave.batch.frames + frame_index);
    const Vec2f position = pixel * kSubpixels + offsets[layer];
    const Hit hit = hits.at(frame_index, static_cast<int>(layer), pixel);
    if (hit.missed()) {
      const Vec4f seen =
          background(wave.batch.frames + frame_index, wave.transport.shows_environment,
                     unit(frame.rays.through(position, frame.orthographic).direction));
      store(slots.emitted + slot, {Rgbf(seen), seen.w});
      if (slots.are_split() && round.traces) store(slots.geometry + slot, {});
      return;
    }
    ShadingPoint point{};
    point.throughput = Rgbf(1);
    point.path = {slot, pixel_key(frame, pixel), sample};
    point.frame = frame_index;
    reach_surface<true, Simple>(
        wave, slot, Intersection::from_camera(frame, hit, position, sample_spacing), point);
  }
};

}  // namespace

void choose_samples(const Executor& executor, const Wave& wave, const SampleSpan& list,
                    uint32_t begin, uint32_t end) {
  launch_each(executor, 1, ChooseSamples{wave.samples, list, begin, end});
}

void begin_turn(const Executor& executor, const Wave& wave) {
  launch(executor, {}, ResetCounters{wave.counters});
}

void camera_stage(const Executor& executor, const Wave& wave, const FilmPass& pass,
                  const Vec2i* offsets, bool simple) {
  if (simple)
    launch_over(executor, &wave.samples->count,
                CameraStage<true>{wave, pass.hits, offsets, pass.sample_spacing});
  else
    launch_over(executor, &wave.samples->count,
                CameraStage<false>{wave, pass.hits, offsets, pass.sample_spacing});
}

}  // namespace shadekiln
