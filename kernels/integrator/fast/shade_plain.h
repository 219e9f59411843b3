// The fastest shading: one sample in f32, under directional and point lights of no size and with no
// shadows, of materials that neither vary nor use their tangent, on objects that are scaled alike
// along every axis.
#pragma once

#include "kernels/integrator/fast/shade.h"
#include "kernels/raster/patch_list.h"
#include "kernels/raster/tile_bins.h"

namespace shadekiln {

/// The patches' counts must be zero. It leaves the bins empty, and the hit buffer whole or else
/// clear.
void list_patches(const Executor& executor, const FilmPass& pass, const TileBins& bins,
                  const PatchList& patches, bool keeps_hits);

void shade_plain(const Executor& executor, const FilmPass& pass, const PatchList& patches);

}  // namespace shadekiln
