// What a scene needs beyond its objects before rays can be traced in it.
#pragma once

#include "host/scene/scene.h"

namespace shadekiln {

/// Loads environment maps, and makes a light of the emissive materials.
void add_lights(Scene& scene, AssetCache& assets);
/// Builds any mesh's BVH that is not built yet, and the one over the objects.
void add_bvh(Scene& scene, AssetCache& assets);

}  // namespace shadekiln
