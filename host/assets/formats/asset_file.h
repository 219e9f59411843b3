// An asset's file, and the other files that it may name.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "host/base/fingerprint.h"

namespace shadekiln {

/// The names that an asset has looked up, each with the stamp of what was found then.
using Lookups = std::map<std::pair<std::string, std::string>, FileState>;

struct AssetFile {
  std::filesystem::path path;
  /// The asset may name no file outside this folder, and the subfolders that are linked into it.
  /// Empty allows any.
  std::filesystem::path root{};
  Lookups* lookups = nullptr;  ///< If it is set, `find` adds to it.

  /// Finds a file that `named_in` names, as exporters write such names: with backslashes, in the
  /// wrong letter case, or with a folder from the artist's machine. Returns the plain reading of
  /// the name if nothing matches. A result outside the root must not be read: see `check`.
  [[nodiscard]] std::filesystem::path find(const std::filesystem::path& named_in,
                                           const std::string& name) const;

  /// After following its links.
  [[nodiscard]] bool allows(const std::filesystem::path& file) const;

  /// Throws InputError if the file is not allowed.
  void check(const std::filesystem::path& file) const;

  /// Where one of a fingerprint's files is now. Without a search, it is the name's plain reading.
  [[nodiscard]] std::filesystem::path locate(const NamedFile& named, bool search = true) const;
  /// Reads that file, unless it still has the stamp that `named` gives.
  [[nodiscard]] FileState current_state(const NamedFile& named) const;
  /// Of the files in `lookups`.
  [[nodiscard]] std::vector<NamedFile> named_files() const;
};

}  // namespace shadekiln
