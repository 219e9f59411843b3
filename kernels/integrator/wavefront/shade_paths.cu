#include "kernels/integrator/wavefront/path_pool.h"

namespace shadekiln {

void shade_paths(const Executor& executor, const ShadePass& pass, const Transport& transport,
                 uint32_t most_lights) {
  launch_paths<Path>(executor, pass, transport, most_lights + 1);
}

}  // namespace shadekiln
