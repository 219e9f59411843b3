// Wavefront material libraries, as parameters of `pbr`.
#pragma once

#include "host/assets/formats/asset_file.h"
#include "host/spec/material.h"

namespace shadekiln {

using MaterialLibrary = std::map<std::string, MaterialSpec>;

MaterialLibrary read_mtl(const AssetFile& asset, const std::filesystem::path& file);

}  // namespace shadekiln
