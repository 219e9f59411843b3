// Shading without rays, for any materials and any number of samples.
#pragma once

#include "kernels/film/film_pass.h"

namespace shadekiln {

/// Light from directional and point lights of no size, without shadows. The pass that holds the
/// last sample writes the images.
void shade(const Executor& executor, const FilmPass& pass, Precision precision);

}  // namespace shadekiln
