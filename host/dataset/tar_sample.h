// One frame's files as they lie in a tar file.
#pragma once

#include "host/dataset/layout.h"

namespace shadekiln {

inline constexpr uint64_t kTarBlock = 512;
inline constexpr uint64_t kTarEnding = 2 * kTarBlock;

inline uint64_t padded_for_tar(uint64_t bytes) {
  return divide_rounding_up(bytes, kTarBlock) * kTarBlock;
}

struct TarSample {
  std::vector<FileBytes> pieces;  ///< Headers and files in turn, so that no file is copied
  uint64_t size = 0;
  struct Extent {
    std::string name;
    uint64_t offset;
    uint64_t size;
  };
  std::vector<Extent> extents;  ///< Of each file

  /// Every header is the same from run to run.
  static TarSample of(std::vector<FrameFile> files);

  /// Adds "tar" and "extents" to the text of the frame's entry, for a sample that starts at
  /// `offset` in that file.
  void add_place(const std::string& tar, uint64_t offset, std::string& entry) const;
};

/// A tar file as a reader finds it: by its headers, and not by the manifest.
struct TarContents {
  std::vector<TarSample::Extent> members;  ///< By their paths, as far as they can be read
  bool ends_rightly;

  static TarContents of(const std::filesystem::path& file);
};

/// Throws InputError if the file is missing or cut short.
std::string read_extent(const std::filesystem::path& tar, uint64_t offset, uint64_t size);

/// Ends a frame's files with its entry, which then lists that file too.
void add_own_entry(Json& entry, std::vector<FrameFile>& files);

}  // namespace shadekiln
