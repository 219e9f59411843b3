// The wavefront path tracer (Laine, Karras and Aila 2013, "Megakernels Considered Harmful"):
// next-event estimation at every vertex, combined with the models' own samples by multiple
// importance sampling, and ended by Russian roulette. Direct light is one turn of its loop.
#pragma once

#include <functional>
#include <vector>

#include "kernels/integrator/wavefront/shade_kernel.h"
#include "kernels/integrator/wavefront/wave.h"

namespace shadekiln {

/// What a batch's scenes have between them, which decides a wave's arrays and its launches.
struct WaveNeeds {
  std::vector<ShadeKernel> models;  ///< By shading queue
  uint32_t light_samples = 0;       ///< The most at a first surface
  uint32_t later_light_samples = 0;
  uint32_t planes = 0;
  uint32_t interiors = 0;  ///< A bit for each of the interior queues
  /// No textures, no tangents and few lights, which frees a third of the surface stage's registers.
  /// It can change the rounding, so all of a batch's scenes must agree on it.
  bool simple = false;
  bool cutouts = false;
  bool wrapped_light = false;
  bool emitters = false;
  bool light_in_the_open = false;  ///< A ray can find light without meeting a surface.
  bool split_slots = false;
};

/// Gives the wave arrays for its capacity in `memory`, and returns the bytes that they take. With
/// null, it only counts.
size_t lay_out_wave(Wave& wave, const WaveNeeds& needs, std::byte* memory);

enum class WaveStage : uint8_t { kCamera, kSurface, kInterior, kShading, kOcclude, kIntersect };

/// What the loop needs of the host.
struct WaveHost {
  /// Calls the function, which queues the launches of that stage.
  std::function<void(WaveStage, const std::function<void()>&)> run;
  /// Waits for the device, and reads a number from its memory.
  std::function<uint32_t(const uint32_t*)> read;
};

/// Follows the paths of the wave's samples to their ends, and leaves their light in its slots.
void trace_wave(const Executor& executor, Wave wave, const WaveNeeds& needs, const FilmPass& pass,
                const Vec2i* offsets, const WaveHost& host);

}  // namespace shadekiln
