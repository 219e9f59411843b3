// Turns a failed CUDA call into an exception that names the call and its line.
#pragma once

#include <cuda_runtime_api.h>

#include <stdexcept>
#include <string>

namespace shadekiln {

inline void check_cuda(cudaError_t status, const char* call, const char* file, int line) {
  if (status != cudaSuccess) {
    throw std::runtime_error(std::string(call) + " failed at " + file + ":" + std::to_string(line) +
                             ": " + cudaGetErrorString(status));
  }
}

}  // namespace shadekiln

#define SK_CUDA(call) ::shadekiln::check_cuda((call), #call, __FILE__, __LINE__)
