// Reads the files that a manifest's entry lists, and tells whether they are still there.
#pragma once

#include <filesystem>

#include "host/base/json.h"

namespace shadekiln {

/// Whether the bytes are a whole file of the type that its name gives. False if we cannot tell.
bool is_whole_file(const std::filesystem::path& file, const std::string& bytes);

class FrameFiles {
 public:
  explicit FrameFiles(std::filesystem::path folder) : folder_(std::move(folder)) {}

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

  /// Where one of an entry's files lies: by itself, or in a tar file. Throws InputError if that is
  /// outside the dataset.
  [[nodiscard]] std::filesystem::path container_of(const Json& entry,
                                                   const std::string& name) const;
  /// Throws InputError if it is missing or cut short.
  [[nodiscard]] std::string read(const Json& entry, const std::string& name) const;
  /// Also throws if it does not match its checksum.
  [[nodiscard]] std::string read_checked(const Json& entry, const std::string& name) const;
  /// Whether all of them match.
  [[nodiscard]] bool are_intact(const Json& entry) const;

  /// Whether a loose file is missing, empty or cut short. One that a user has edited is not lost.
  [[nodiscard]] bool is_lost(const Json& entry, const std::string& name) const;
  /// The same for any file of an entry, from its line. It reads none that has its listed size.
  [[nodiscard]] bool any_is_lost(const std::string& line) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace shadekiln
