// Takes a list of samples through the wavefront integrator, in as many waves as its memory needs.
#pragma once

#include "host/base/resources.h"
#include "host/device/buffer.h"
#include "host/render/stage_timer.h"
#include "kernels/integrator/wavefront/integrator.h"

namespace shadekiln {

/// On the CPU each thread has a small wave of its own, which stays in its cache. A GPU has two
/// large ones on queues of their own, so that one fills the card while another's last rays end.
class WaveRunner {
 public:
  /// What its waves take together, unless memory is short
  static constexpr size_t kUsualBytes = size_t{3} << 29U;

  WaveRunner(Device& device, const StageTimer& timer, size_t most_bytes)
      : device_(device), timer_(timer), most_bytes_(most_bytes) {}

  /// For a batch that has at most `samples` in a pass. If memory is short the waves get smaller,
  /// and only then does it throw OutOfMemory.
  void reserve(const BatchView& batch, const WaveNeeds& needs, size_t samples);

  /// Adds a wave's light to the film. On the CPU, several calls run at once.
  using AddToFilm = std::function<void(const Executor&, const SampleSpan*, const SampleSlots&)>;

  /// Has `fill` list some samples, waits to learn how many they are, and takes them.
  void run(const FilmPass& pass, const Transport& transport, const SampleRound& round,
           const std::function<void(const SampleList&)>& fill, const AddToFilm& add_to_film);

 private:
  template <class T>
  T read(Queue& queue, const T* value);
  [[nodiscard]] size_t bytes_of_wave(uint32_t samples) const;
  void size_waves(size_t samples, size_t bytes);

  Device& device_;
  StageTimer timer_;
  WaveNeeds needs_;
  uint32_t samples_per_wave_ = 0;
  uint32_t waves_at_once_ = 1;
  size_t cores_ = usable_resources().cores;
  size_t most_bytes_;
  Buffer<std::byte> memory_;
  Buffer<PixelRun> runs_;
  Buffer<uint64_t> totals_;
  Buffer<uint64_t> answer_;  ///< Pinned
  Buffer<Vec2i> offsets_;
  std::vector<Vec2i> held_offsets_;
  std::vector<std::unique_ptr<Queue>>
      side_queues_;  ///< Last, so that their work ends before its memory goes
};

}  // namespace shadekiln
