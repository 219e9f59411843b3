// The launches of the stages, in the order of a turn. Each has a file of its own name.
#pragma once

#include "kernels/integrator/wavefront/wave.h"

namespace shadekiln {

/// Fills in the wave's samples: the runs of `list` that start from sample `begin` and before `end`.
void choose_samples(const Executor& executor, const Wave& wave, const SampleSpan& list,
                    uint32_t begin, uint32_t end);
void begin_turn(const Executor& executor, const Wave& wave);

/// In the first turn: from the camera's hits to shading points. `offsets` is a copy in device
/// memory of those in `pass.hits`.
void camera_stage(const Executor& executor, const Wave& wave, const FilmPass& pass,
                  const Vec2i* offsets, bool simple);
/// In later turns: the same from the last turn's hits, with the light of those that emit.
void surface_stage(const Executor& executor, const Wave& wave, bool simple);
/// For one subsurface technique, or with Subsurface::kNone for the shadow catchers.
void interior_stage(const Executor& executor, const Wave& wave, Subsurface kind);

// The shading stage has a kernel for each model: see shade_kernel.h.

/// Finds where the inner rays leave their objects.
void exit_stage(const Executor& executor, const Wave& wave);
/// Traces the shadow rays of one of the points' light samples, and adds the light that gets
/// through.
void occlude_stage(const Executor& executor, const Wave& wave, uint32_t light_sample, bool cutouts);
void intersect_stage(const Executor& executor, const Wave& wave, bool cutouts);
/// Adds the environments and the lights with a size that the rays meet.
void emission_stage(const Executor& executor, const Wave& wave);

}  // namespace shadekiln
