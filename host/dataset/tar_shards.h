// `--format webdataset`: frames one after another in numbered tar files.
#pragma once

#include "host/base/files.h"
#include "host/dataset/layout.h"
#include "host/dataset/manifest.h"

namespace shadekiln {

/// One frame's files as they lie in a tar file.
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
};

/// The tar files of one shard. No other process may be writing them.
class TarShards {
 public:
  /// Cuts off what a stopped run wrote and did not list, and unlists frames whose bytes are gone.
  explicit TarShards(ShardFiles shard);

  /// Adds "tar" and "extents" to the text of the frame's entry. Frames pass here one at a time, so
  /// the rest of that text is made before.
  void append(const TarSample& sample, std::string& entry);
  /// Writes the samples that were appended, which must last until then.
  void flush();
  /// Ends the open file.
  void close();

 private:
  [[nodiscard]] std::string name_of(uint64_t number) const;

  ShardFiles shard_;
  uint64_t number_ = 0;
  uint64_t size_ = 0;  ///< Of that file, without its ending
  uint64_t samples_ = 0;
  std::optional<OutputFile> file_;
  std::vector<std::string_view> unwritten_;
};

}  // namespace shadekiln
