#include "host/render/adaptive_sampler.h"

#include <bit>

#include "host/job/scene_spec.h"

namespace shadekiln {

void AdaptiveSampler::reserve(Device& device, const BatchView& batch) {
  const size_t pixels = batch.pixel_index(batch.frame_count, {0, 0});
  const auto for_each_pixel = [&](auto&... buffers) { (buffers.reserve(device, pixels), ...); };
  for_each_pixel(hits_, hits_in_pass_, estimates_, variances_, wanted_, traced_in_pass_, shared_);
  frames_.reserve(device, batch.frame_count * bytes_of_frame_noise());
}

void AdaptiveSampler::render_pass(const FilmPass& pass, const Transport& transport,
                                  WaveRunner& waves, const StageTimer& timed) {
  Queue& queue = *timed.queue;
  const bool is_first = pass.hits.first_sample == 0;
  if (is_first) {
    pilot_samples_ = std::bit_floor<uint32_t>(
        clamp(pass.sample_count / 8, SceneSpec::kFewestToAdapt, min(pass.hits.layer_count, 32)));
    queue.clear(hits_.data(),
                pass.batch.pixel_index(pass.batch.frame_count, {0, 0}) * sizeof(uint32_t));
    queue.clear(frames_.data(), pass.batch.frame_count * bytes_of_frame_noise());
  }
  RatioFilm film{pass,
                 transport.shows_environment,
                 pilot_samples_,
                 hits_.data(),
                 hits_in_pass_.data(),
                 estimates_.data(),
                 variances_.data(),
                 wanted_.data(),
                 traced_in_pass_.data(),
                 shared_.data(),
                 reinterpret_cast<FrameNoise*>(frames_.data())};
  const auto take = [&](SampleKind kind, const SampleRound& round) {
    waves.run(
        pass, transport, round,
        [&](const SampleList& list) {
          if (kind == SampleKind::kPilot) count_coverage(queue.executor(), film, list);
          else list_planned_samples(queue.executor(), film, round.traces, list);
        },
        [&](const Executor& executor, const SampleSpan* span, const SampleSlots& slots) {
          add_ratio_samples(executor, film, kind, span, slots);
        });
  };
  take(SampleKind::kPilot, {});
  if (is_first) timed(Stage::kFilm, [&] { plan_samples(queue.executor(), film); });
  take(SampleKind::kTraced, {.taken = is_first ? pilot_samples_ : 0});
  take(SampleKind::kUntraced, {.taken_by_pixel = traced_in_pass_.data(), .traces = false});
  if (pass.hits.first_sample + pass.hits.layer_count == pass.sample_count)
    timed(Stage::kFilm, [&] { filter_and_develop(queue.executor(), film); });
}

}  // namespace shadekiln
