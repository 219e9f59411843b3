// The cameras of a NeRF or nerfstudio transforms.json.
#pragma once

#include "host/job/input_files.h"
#include "host/spec/camera.h"

namespace shadekiln {

/// Adds them to the set, scaled to images of `size`, and returns the file. It is read once for all
/// of a job's scenes. Throws InputError, also for a lens that we cannot render.
FileReference add_file_cameras(const Value& name, const Vec2i& size, InputFiles& files,
                               CameraSet& set);

/// Three or four rows. `signs` turns the matrix's axes into OpenCV's.
Camera read_pose(const Value& matrix, const Lens& lens, const Vec3d& signs);

}  // namespace shadekiln
