#pragma once

#include <cuda_runtime_api.h>

namespace shadekiln {

/// Whether this build holds code that the current GPU can run.
cudaError_t probe_kernel_image();

}  // namespace shadekiln
