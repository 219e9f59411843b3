// `--format webdataset`: frames one after another in numbered tar files, a series for each split.
#pragma once

#include "host/base/files.h"
#include "host/dataset/listing.h"
#include "host/dataset/tar_sample.h"

namespace shadekiln {

/// As in frames-train-3-of-8-000012.tar.
struct TarName {
  std::string split;
  std::string suffix;  ///< Of its shard
  uint64_t number;

  /// Nothing for a name that no dataset with those splits gives a file.
  static std::optional<TarName> parse(const std::string& name,
                                      const std::vector<std::string>& splits);
  /// The names of such files in a folder, sorted.
  static std::map<std::string, TarName> all_in(const std::filesystem::path& folder,
                                               const std::vector<std::string>& splits);
  [[nodiscard]] std::string text() const;
};

/// The tar files of one shard. They must have been mended, and no other process may write them.
class TarShards {
 public:
  /// It goes on in the last file of each series. `listing` holds that shard's frames.
  TarShards(ShardFiles shard, const Listing& listing, const std::vector<std::string>& splits);

  /// Adds "tar" and "extents" to the text of the frame's entry. Frames pass here one at a time, so
  /// the rest of that text is made before.
  void append(const std::string& split, const TarSample& sample, std::string& entry);
  /// Writes the samples that were appended, which must last until then.
  void flush();
  /// Ends the open files.
  void close();

 private:
  struct Series {
    uint64_t number = 0;
    uint64_t size = 0;  ///< Of that file, without its ending
    uint64_t samples = 0;
    std::string name{};  ///< While it is open
    std::optional<OutputFile> file{};
    std::vector<std::string_view> unwritten{};

    void close();
  };

  ShardFiles shard_;
  std::map<std::string, Series> series_;  ///< By split
};

}  // namespace shadekiln
