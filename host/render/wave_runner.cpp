#include "host/render/wave_runner.h"

#include <algorithm>
#include <cstring>

#include "kernels/exec/cpu_threads.h"
#include "kernels/integrator/wavefront/stages.h"

namespace shadekiln {

namespace {

constexpr uint32_t kSmallestWave = 512;
/// A GPU's list is split no finer than this, unless memory is short.
constexpr uint32_t kSmallGpuWave = 1U << 19U;
constexpr size_t kMostGpuWavesAtOnce = 2;

Stage profile_stage(WaveStage stage) {
  constexpr std::array kStages{Stage::kCamera,  Stage::kSurface, Stage::kInterior,
                               Stage::kShading, Stage::kOcclude, Stage::kIntersect};
  return kStages.at(static_cast<size_t>(stage));
}

/// A wave takes whole runs, so its last one may pass its share of the list.
Wave wave_for(uint32_t samples) {
  Wave wave{};
  wave.capacity = samples + SampleList::kLongestRun;
  return wave;
}

}  // namespace

size_t WaveRunner::bytes_of_wave(uint32_t samples) const {
  Wave wave = wave_for(samples);
  return lay_out_wave(wave, needs_, nullptr);
}

/// They fit in `bytes`, unless even one of the smallest does not.
void WaveRunner::size_waves(size_t samples, size_t bytes) {
  const uint32_t small = device_.is_gpu() ? kSmallGpuWave : kSmallestWave;
  waves_at_once_ = std::clamp<size_t>(min(samples / small, bytes / bytes_of_wave(small)), 1,
                                      device_.is_gpu() ? kMostGpuWavesAtOnce : cores_);
  samples_per_wave_ = kSmallestWave;
  if (!device_.is_gpu()) return;
  const size_t smallest = bytes_of_wave(kSmallestWave);
  const size_t steps = (max(bytes / waves_at_once_, smallest) - smallest) /
                       (bytes_of_wave(2 * kSmallestWave) - smallest);
  samples_per_wave_ += min(steps, samples / waves_at_once_ / kSmallestWave) * kSmallestWave;
}

void WaveRunner::reserve(const BatchView& batch, const WaveNeeds& needs, size_t samples) {
  needs_ = needs;
  runs_.reserve(device_, batch.pixel_index(batch.frame_count, {0, 0}));
  totals_.reserve(device_, 1);
  answer_.reserve(device_, 1, Memory::kHost);
  offsets_.reserve(device_, kMaxLayers);
  for (;;) {
    size_waves(samples, most_bytes_);
    size_t bytes = waves_at_once_ * bytes_of_wave(samples_per_wave_);
    // Or the next scene's waves, which come a little nearer to the limit, would need a new block.
    if (bytes > most_bytes_ / 2) bytes = max(bytes, most_bytes_);
    try {
      memory_.reserve(device_, bytes);
      break;
    } catch (const OutOfMemory&) {
      if (bytes <= bytes_of_wave(kSmallestWave)) throw;
      most_bytes_ = bytes / 2;
    }
  }
  while (device_.is_gpu() && side_queues_.size() + 1 < waves_at_once_)
    side_queues_.push_back(device_.make_queue(QueueKind::kThroughput));
}

template <class T>
T WaveRunner::read(Queue& queue, const T* value) {
  if (!device_.is_gpu()) return *value;
  queue.copy(answer_.data(), value, sizeof(T));
  queue.wait();
  T copy;
  std::memcpy(&copy, answer_.data(), sizeof(T));
  return copy;
}

void WaveRunner::run(const FilmPass& pass, const Transport& transport, const SampleRound& round,
                     const std::function<void(const SampleList&)>& fill,
                     const AddToFilm& add_to_film) {
  Queue& queue = *timer_.queue;
  const std::span offsets(pass.hits.offsets, pass.hits.layer_count);
  if (!std::ranges::equal(offsets, held_offsets_)) {
    held_offsets_.assign(offsets.begin(), offsets.end());
    queue.copy(offsets_.data(), offsets.data(), offsets.size_bytes());
  }
  queue.clear(totals_.data(), sizeof(uint64_t));
  timer_(Stage::kFilm, [&] { fill({runs_.data(), totals_.data()}); });
  const uint64_t totals = read(queue, totals_.data());
  const SampleSpan list{runs_.data(), static_cast<uint32_t>(totals >> 32U), 0,
                        static_cast<uint32_t>(totals)};
  if (list.count == 0) return;

  // Waves of one size, as many in each place, since a small last one would leave most of a GPU
  // idle.
  const uint32_t places =
      clamp(list.count / min(kSmallGpuWave, samples_per_wave_), 1U, waves_at_once_);
  const uint32_t waves = divide_rounding_up(list.count, samples_per_wave_ * places) * places;
  const uint32_t share = divide_rounding_up(list.count, waves);
  const size_t bytes = bytes_of_wave(samples_per_wave_);
  const auto run_wave = [&](uint32_t number, size_t place, Queue& own_queue) {
    Wave wave = wave_for(samples_per_wave_);
    wave.batch = pass.batch;
    wave.transport = transport;
    wave.sample_count = pass.sample_count;
    wave.round = round;
    wave.shares_gpu = places > 1;
    lay_out_wave(wave, needs_, memory_.data() + place * bytes);
    const StageTimer timed{timer_.profile, &own_queue, timer_.is_queued};
    const WaveHost host{[&](WaveStage stage, const std::function<void()>& enqueue) {
                          timed(profile_stage(stage), enqueue);
                        },
                        [&](const uint32_t* value) { return read(own_queue, value); }};
    const Executor executor = own_queue.executor();
    choose_samples(executor, wave, list, number * share, (number + 1) * share);
    trace_wave(executor, wave, needs_, pass, offsets_.data(), host);
    timed(Stage::kFilm, [&] { add_to_film(executor, wave.samples, wave.slots); });
  };
  if (device_.is_gpu()) {
    for (uint32_t i = 0; i < waves; ++i)
      run_wave(i, i % places, i % places == 0 ? queue : *side_queues_[i % places - 1]);
    for (uint32_t i = 1; i < places; ++i) queue.follow(*side_queues_[i - 1]);
    return;
  }
  std::atomic<uint32_t> next_wave = 0;
  run_on_all_cores(places, [&](size_t place, size_t /*end*/) {
    for (uint32_t i = next_wave++; i < waves; i = next_wave++) run_wave(i, place, queue);
  });
}

}  // namespace shadekiln
