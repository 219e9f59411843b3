// Combines a job's material with a mesh's own into what the kernels read.
#pragma once

#include "host/scene/scene.h"

namespace shadekiln {

/// Each parameter comes from the job if it gives one, else from the mesh's own material, else from
/// the model's table. Adds the textures that it uses to `images`. `scale` is the world's units in
/// one of the file's. With `shadows`, rays darken the creases, so the mesh's own occlusion is left
/// out.
SceneMaterial build_material(const ObjectSpec& object, const MaterialSpec& own,
                             const DeviceMesh& mesh, double scale, bool shadows, AssetCache& assets,
                             std::vector<std::shared_ptr<const void>>& images);

/// The table that a parameter's value asks for, or null.
std::shared_ptr<const Table> load_table(const ParameterValue& value, const ModelEntry& model,
                                        const ModelArguments& arguments, AssetCache& assets);

}  // namespace shadekiln
