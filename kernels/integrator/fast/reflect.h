// Evaluates whichever model a material names.
#pragma once

#include "kernels/material/surface.h"
#include "kernels/models/support/model_list.h"

namespace shadekiln {

/// Radiance towards the viewer per unit of irradiance from `to_light`, computed in T.
template <class T>
SK_HD inline Rgbf reflectance(const Surface& surface, const Vec3f& to_light) {
  const Vec3<T> l(surface.basis.to_local(to_light));
  const Vec3<T> v(local_view(*surface.material, surface.basis, surface.to_viewer));
  Rgbf result(0);
  AllModels::visit(surface.material->model, [&]<class Model>(Model /*model*/) {
    result =
        Rgbf(Model::eval(read_parameters<Model, T>(surface.slots, surface.material->table), l, v));
  });
  return result;
}

}  // namespace shadekiln
