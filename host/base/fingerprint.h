// What an input held when it was read, so that a later run can tell whether it has changed.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace shadekiln {

/// Anything but a regular file that can be read counts as absent.
struct FileState {
  int64_t size = -1;     ///< -1 if it is absent
  int64_t modified = 0;  ///< Nanoseconds since 1970
  uint64_t checksum = 0;

  /// Its size and time alone.
  static FileState stamp(const std::filesystem::path& file);
  /// With its checksum.
  static FileState read(const std::filesystem::path& file);

  [[nodiscard]] bool exists() const { return size >= 0; }
  /// Whether one may stand in for the other without reading the file.
  [[nodiscard]] bool same_stamp(const FileState& other) const {
    return size == other.size && modified == other.modified;
  }
};

/// A file that an asset names, whether or not it is there.
struct NamedFile {
  std::string folder;  ///< Of the file that names it, from the asset's own folder
  std::string name;    ///< As it is written there
  FileState state;
};

struct Fingerprint {
  FileState file;
  std::vector<NamedFile> named{};

  /// The file's checksum; if it names other files, a checksum of theirs follows. It depends on
  /// contents alone.
  [[nodiscard]] std::string text() const;
};

/// By the files' names in a job.
using Fingerprints = std::map<std::string, std::shared_ptr<const Fingerprint>>;

}  // namespace shadekiln
