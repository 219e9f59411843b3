#include "kernels/integrator/wavefront/path_pool.h"
#include "kernels/subsurface/passes.h"
#include "kernels/subsurface/subsurface_path.h"

namespace shadekiln {

void shade_subsurface(const Executor& executor, const ShadePass& pass, const Transport& transport,
                      uint32_t most_lights) {
  launch_paths<SubsurfacePath>(executor, pass, transport, size_t{4} * (most_lights + 1));
}

}  // namespace shadekiln
