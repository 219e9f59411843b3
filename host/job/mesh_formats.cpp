#include "host/job/mesh_formats.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "host/base/text.h"

namespace shadekiln {

bool is_mesh_file(const std::filesystem::path& file) {
  return std::ranges::count(kMeshExtensions, lowercase(file.extension().string())) > 0;
}

bool is_unsupported_asset(const std::filesystem::path& file) {
  static const Names extensions{
      ".3dm", ".3ds", ".3mf",  ".abc",   ".amf",  ".binvox", ".blend", ".c4d",  ".drc",  ".dwg",
      ".dxf", ".f3d", ".ifc",  ".iges",  ".igs",  ".lwo",    ".ma",    ".max",  ".mb",   ".md2",
      ".md3", ".pmx", ".skp",  ".splat", ".step", ".stp",    ".usd",   ".usda", ".usdc", ".usdz",
      ".vox", ".vrm", ".vrml", ".vtk",   ".wrl",  ".x3d",    ".zae",   ".ztl"};
  return std::ranges::count(extensions, lowercase(file.extension().string())) > 0;
}

std::string why_not_a_mesh(const std::filesystem::path& file) {
  return fmt::format("{} {} ({})", file.string(),
                     is_unsupported_asset(file)
                         ? "is in a format that is not read; export it as one that is"
                         : "is not a mesh",
                     fmt::join(kMeshExtensions, ", "));
}

}  // namespace shadekiln
