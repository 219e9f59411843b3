#include "kernels/integrator/wavefront/path_pool.h"
#include "kernels/subsurface/passes.h"
#include "kernels/subsurface/scattering_path.h"

namespace shadekiln {

void shade_scattering(const Executor& executor, const ShadePass& pass, const Transport& transport,
                      uint32_t most_lights) {
  // A walk's rays are many, and its lanes are seldom in step.
  constexpr size_t kTypicalRays = 32;
  launch_paths<ScatteringPath>(executor, pass, transport, kTypicalRays * (most_lights + 1));
}

}  // namespace shadekiln
