// The cameras and lights in the objects' files, for a job that asks for them.
#pragma once

#include "host/scene/scene.h"

namespace shadekiln {

/// Places them with their objects. Lights go into the variant's list. Throws InputError, or
/// BadAsset for a swept one, if a camera is missing.
void add_asset_cameras_and_lights(Scene& scene);

}  // namespace shadekiln
