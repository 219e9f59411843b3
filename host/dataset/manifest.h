// The lists of a dataset's frames: one for each shard.
#pragma once

#include <fstream>

#include "host/base/json.h"
#include "host/job/selection.h"

namespace shadekiln {

/// What the names of a shard's own files carry: "" for the only one, else as in "-3-of-8".
std::string shard_suffix(const Shard& shard);

struct ShardFiles {
  std::filesystem::path folder;
  std::string suffix;

  [[nodiscard]] std::filesystem::path manifest() const {
    return folder / ("manifest" + suffix + ".jsonl");
  }
  [[nodiscard]] std::filesystem::path skipped() const {
    return folder / ("skipped" + suffix + ".jsonl");
  }
  /// Whether it and the other are shares of one division of the job.
  [[nodiscard]] bool goes_with(const ShardFiles& other) const;

  /// Of every shard that has begun, sorted.
  static std::vector<ShardFiles> all_in(const std::filesystem::path& folder);
};

/// Calls `visit(entry, offset)` for each line. A last one that has no end is still being written,
/// or never was; the size without it is returned. Throws InputError for a line that lacks
/// `required`.
uint64_t read_json_lines(const std::filesystem::path& file, const char* required,
                         const std::function<void(const Json&, uint64_t)>& visit);

/// Every manifest of a dataset. Entries stay on the disk, so millions take little memory.
class Manifests {
 public:
  struct Place {
    size_t shard;
    uint64_t offset;
  };

  explicit Manifests(const std::filesystem::path& folder) : shards_(ShardFiles::all_in(folder)) {}

  using Visit = std::function<void(const Json&, Place)>;

  /// Returns its position, which it may have already.
  size_t add(const ShardFiles& shard);

  void for_each(const Visit& visit) const;
  void for_each_in(size_t shard, const Visit& visit) const;
  /// Slower than `at`, but for any thread, and for a forked process.
  [[nodiscard]] Json reopen_at(Place place) const;
  /// Not for several threads at once.
  Json at(Place place);

  /// Overwrites the checksum of one of an entry's files where it stands.
  void set_checksum(Place place, const std::string& name, const std::string& checksum);

 private:
  std::string line_at(Place place);

  std::vector<ShardFiles> shards_;
  std::ifstream stream_;
  size_t open_shard_ = SIZE_MAX;
};

}  // namespace shadekiln
