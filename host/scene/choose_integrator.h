// Chooses the kernels for a scene, from the scene alone, so that batches change no result.
#pragma once

#include "host/scene/scene.h"

namespace shadekiln {

/// Its objects and lights must be loaded. It leaves subsurface transport out of account.
Shading choose_integrator(const Scene& scene);

}  // namespace shadekiln
