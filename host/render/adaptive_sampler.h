// Runs the passes of `estimator: fast`, and owns the memory of its film.
#pragma once

#include "host/render/wave_runner.h"
#include "kernels/film/ratio_film.h"

namespace shadekiln {

class AdaptiveSampler {
 public:
  /// Throws OutOfMemory.
  void reserve(Device& device, const BatchView& batch);

  /// For each pass in turn. The last writes the images.
  void render_pass(const FilmPass& pass, const Transport& transport, WaveRunner& waves,
                   const StageTimer& timed);

 private:
  Buffer<uint32_t> hits_;
  Buffer<uint8_t> hits_in_pass_;
  Buffer<PixelEstimate> estimates_;
  Buffer<Vec2f> variances_;
  Buffer<SampleCounts> wanted_;
  Buffer<uint16_t> traced_in_pass_;
  Buffer<SharedLight> shared_;
  Buffer<std::byte> frames_;
  uint32_t pilot_samples_ = 0;
};

}  // namespace shadekiln
