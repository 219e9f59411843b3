// Which files are assets, by their extensions in any letter case.
#pragma once

#include <array>
#include <filesystem>
#include <string>

namespace shadekiln {

inline constexpr std::array<std::string_view, 8> kMeshExtensions{".glb", ".gltf", ".obj", ".ply",
                                                                 ".stl", ".fbx",  ".dae", ".off"};

bool is_mesh_file(const std::filesystem::path& file);
/// A 3D asset in a format that we do not read.
bool is_unsupported_asset(const std::filesystem::path& file);
/// The message for a file that is not a mesh.
std::string why_not_a_mesh(const std::filesystem::path& file);

}  // namespace shadekiln
