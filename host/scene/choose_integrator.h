// Chooses the kernels for a scene, from the scene alone, so that batches change no result.
#pragma once

#include "host/scene/scene.h"

namespace shadekiln {

/// Its objects and lights must be loaded.
Integrator choose_integrator(const Scene& scene);

/// Whether the wavefront integrator's lighter kernels serve it.
bool is_simple(const Scene& scene);

}  // namespace shadekiln
