// An asset's file, and the other files that it may name.
#pragma once

#include <filesystem>
#include <string>

namespace shadekiln {

struct AssetFile {
  std::filesystem::path path;
  /// The asset may name no file outside this folder. Empty allows any.
  std::filesystem::path root{};

  /// Finds a file that `named_in` names, as exporters write such names: with backslashes, in the
  /// wrong letter case, or with a folder from the artist's machine. Returns the plain reading of
  /// the name if nothing matches. A result outside the root must not be read: see `check`.
  [[nodiscard]] std::filesystem::path find(const std::filesystem::path& named_in,
                                           std::string name) const;

  /// After following its links.
  [[nodiscard]] bool allows(const std::filesystem::path& file) const;

  /// Throws InputError if the file is not allowed.
  void check(const std::filesystem::path& file) const;
};

}  // namespace shadekiln
