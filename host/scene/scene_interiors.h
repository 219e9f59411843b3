// What an object needs before anything can look inside it.
#pragma once

#include "host/scene/scene.h"

namespace shadekiln {

/// Throws InputError if the mesh does not suit its model.
void add_interior(const ObjectSpec& spec, SceneObject& object, AssetCache& assets, Scene& scene);

/// Once its objects and lights are all there.
void count_maps(Scene& scene);

}  // namespace shadekiln
