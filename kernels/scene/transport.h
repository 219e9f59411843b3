// How light gets to the camera, in frames that need rays.
#pragma once

#include "kernels/math/precision.h"

namespace shadekiln {

struct Transport {
  Precision precision;
  int bounces;
  bool shadows;
  bool shows_environment;
};

}  // namespace shadekiln
