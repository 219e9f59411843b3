// Wavefront material libraries, as parameters of `pbr`.
#pragma once

#include "host/assets/asset_file.h"
#include "host/job/material_spec.h"

namespace shadekiln {

using MaterialLibrary = std::map<std::string, MaterialSpec>;

MaterialLibrary read_mtl(const AssetFile& asset, const std::filesystem::path& file);

}  // namespace shadekiln
